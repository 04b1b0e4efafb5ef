import re

_NUMBER = re.compile(r"\+?[0-9]{7,15}")
# A number's last digits are the same with a country code as with a leading zero.
_SIGNIFICANT_DIGITS = 9
_FEWEST_DIGITS = 7


def plain(written: str) -> str:
    """A phone number without its punctuation, or nothing if this cannot be one."""
    number = re.sub(r"\(0\)|[\s().\-/]", "", written)
    return number if _NUMBER.fullmatch(number) else ""


def ending(written: str) -> str:
    """What to compare two numbers by. Nothing for a placeholder, which would match too many."""
    digits = plain(written).lstrip("+0")[-_SIGNIFICANT_DIGITS:]
    return digits if len(digits) >= _FEWEST_DIGITS and len(set(digits)) > 1 else ""
