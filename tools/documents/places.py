"""The countries that a question or a passage names."""

import re
from collections.abc import Sequence, Set
from functools import cache

from babel import Locale

from tools.documents.keywords import wording
from tools.documents.subjects import Cover
from tools.language import packs

NO_COUNTRIES = ("EU", "EZ", "QO", "UN", "ZZ")
REGION = re.compile(rf"\b{packs.pattern('search.regions')}", re.I)


def countries_in(text: str, language: str) -> set[str]:
    """By their codes."""
    codes, pattern = _names(language)
    return {codes[name] for name in pattern.findall(" ".join(wording(text)))}


def leave_out(covers: Sequence[Cover], countries: Set[str], language: str) -> bool:
    """Whether they are on other countries alone."""
    named = countries_in(" ".join(each.in_full for each in covers), language)
    is_open = any(REGION.search(each.sentence) for each in covers)
    return bool(named) and named.isdisjoint(countries) and not is_open


@cache
def _names(language: str) -> tuple[dict[str, str], re.Pattern[str]]:
    others = packs.read(language, "search.countries")
    codes = {
        " ".join(wording(name)): code
        for code, usual in Locale(language).territories.items()
        if code.isalpha() and code not in NO_COUNTRIES
        for name in (usual, *others.get(code, ()))
    }
    no_goods = "".join(
        rf"(?<!\b{word} )" for word in packs.read(language, "search.before_goods").split()
    )
    names = "|".join(sorted(codes, key=len, reverse=True))
    return codes, re.compile(rf"{no_goods}\b(?:{names})\b")
