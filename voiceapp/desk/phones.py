import re

_NUMBER = re.compile(r"\+?[0-9]{7,15}")
# A number's last digits are the same with a country code as with a leading zero.
_SIGNIFICANT_DIGITS = 9


def plain(written: str) -> str:
    """A phone number without its punctuation, or nothing if this cannot be one."""
    number = re.sub(r"\(0\)|[\s().\-/]", "", written)
    return number if _NUMBER.fullmatch(number) else ""


def ending(written: str) -> str:
    return plain(written).lstrip("+0")[-_SIGNIFICANT_DIGITS:]
