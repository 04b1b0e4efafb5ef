import re
from collections.abc import Iterable

from tools import spoken

_NUMBER = re.compile(r"\+?[0-9]{7,15}")
_FEWEST_DIGITS = 7
LONGEST_COUNTRY_CODE = 3


def plain(written: str) -> str:
    """A phone number without its punctuation, or nothing if this cannot be one."""
    number = re.sub(r"\(0\)|[\s().\-/]", "", written)
    return number if _NUMBER.fullmatch(number) else ""


def heard(text: str, language: str) -> str:
    """The number in a text, whether it was written or passed on as it was said."""
    readings = [text, *(str(each.value) for each in spoken.find("phone", text, language))]
    return next(filter(None, map(plain, readings)), "")


def ending(written: str) -> str:
    """The digits that end a number however it is written. Nothing for a placeholder."""
    digits = _digits(written)
    return (
        digits[-_FEWEST_DIGITS:] if len(digits) >= _FEWEST_DIGITS and len(set(digits)) > 1 else ""
    )


def same(one: str, other: str) -> bool:
    """Whether two numbers differ by nothing but a country code that one of them leaves out."""
    short, long = sorted((one, other), key=lambda number: len(_digits(number)))
    if not (ending(short) and _digits(long).endswith(_digits(short))):
        return False
    code = _digits(long).removesuffix(_digits(short))
    if code and plain(short).startswith("+"):
        return False
    # Without its plus sign, a number of ten digits or fewer is taken to be national.
    has_code = re.match(r"\+|00|[1-9][0-9]{10}", plain(long))
    return len(code) <= (LONGEST_COUNTRY_CODE if has_code else 0)


def among(number: str, others: Iterable[str]) -> bool:
    return any(same(number, other) for other in others)


def _digits(written: str) -> str:
    return plain(written).lstrip("+0")
