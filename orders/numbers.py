"""Order numbers: what makes two the same order, and what a caller may leave out of one."""

import re

from rapidfuzz.distance import OSA

_NOT_SPOKEN = re.compile(r"[\W_]+")
_AROUND_THE_DIGITS = re.compile(r"\D*0*(\d+)\D{0,2}|\D*(\d.*)")
_ZEROS = re.compile("0{3,}")
_MOST_ZEROS = 10
_SHORTEST_MISCOUNTED = 7


def key(number: str) -> str:
    """What identifies an order in its shop: "#727" in a file is "727" in a webhook."""
    return number.lstrip("# ").upper()[:64]


def unpadded(key: str) -> str:
    """As a spreadsheet leaves it: "0071" is "71"."""
    return key.lstrip("0") if key.isdigit() else key


def spelled(code: str) -> str:
    """Only what can be heard: "CMD-1042" is "CMD1042"."""
    return _NOT_SPOKEN.sub("", code).upper()


def core(number: str) -> str:
    """What a caller is sure to say, and orders are looked up by: "CMD-001042" is "1042"."""
    text = spelled(number)
    found = _AROUND_THE_DIGITS.fullmatch(text)
    return ((found[1] or found[2]) if found else text)[:64]


def miscounts(core: str) -> list[str]:
    """The cores that differ from this one only in the length of its first long run of zeros.

    Callers and recognisers alike lose count in a number such as 100000004.
    """
    runs = ("0" * length for length in range(3, _MOST_ZEROS + 1))
    others = (_ZEROS.sub(run, core, count=1) for run in runs)
    return [other for other in others if other != core and len(other) >= _SHORTEST_MISCOUNTED]


def uncounted(core: str) -> str:
    """What a core has in common with all its miscounts."""
    return _ZEROS.sub("000", core, count=1)


def fits(said: str, number: str) -> bool:
    """Whether this is the number, with at most its prefix, suffix or leading zeros left out."""
    return core(said) == core(number) and _letters(said) in _letters(number)


def is_near(said: str, number: str) -> bool:
    """Whether this could be the number misheard, cut short or said twice."""
    heard, real = core(said), core(number)
    if min(len(heard), len(real)) < 3:
        return False
    slips = 1 if len(real) < 8 else 2
    if uncounted(heard) == uncounted(real):
        return True
    return real.endswith(heard) or real in heard or OSA.distance(heard, real) <= slips


def _letters(code: str) -> str:
    return "".join(filter(str.isalpha, code)).upper()
