"""The countries that a question or a passage names."""

import re
from collections.abc import Sequence, Set
from functools import cache

from babel import Locale
from babel.core import get_global

from tools.documents.keywords import wording
from tools.documents.subjects import Cover
from tools.language import packs

NO_COUNTRIES = ("EU", "EZ", "QO", "UN", "ZZ")
CONTINENTS = ("Africa", "America", "Asia", "Australia", "Europe")
REGION = re.compile(rf"\b{packs.pattern('search.regions')}", re.I)


def countries_in(text: str, language: str) -> set[str]:
    """By their codes. A city that has a time zone counts for its country."""
    codes, pattern = _names(language)
    return {codes[name] for name in pattern.findall(" ".join(wording(text)))}


def without_countries(text: str, language: str) -> str:
    return " ".join(word for word in text.split() if not countries_in(word, language))


def are_others(answer: str, question: str, language: str) -> bool:
    """Whether the answer is on countries alone that the question, which names some, does not."""
    asked = countries_in(question, language)
    return bool(asked) and _names_only_others(answer, asked, language) and not REGION.search(answer)


def leave_out(covers: Sequence[Cover], countries: Set[str], language: str) -> bool:
    """Whether they are on other countries alone."""
    text = " ".join(each.in_full for each in covers)
    is_open = any(REGION.search(each.sentence) for each in covers)
    return _names_only_others(text, countries, language) and not is_open


def _names_only_others(text: str, countries: Set[str], language: str) -> bool:
    named = countries_in(text, language)
    return bool(named) and named.isdisjoint(countries)


@cache
def _names(language: str) -> tuple[dict[str, str], re.Pattern[str]]:
    others = packs.read(language, "search.countries")
    codes = {
        " ".join(wording(name)): code
        for code, usual in Locale(language).territories.items()
        if code.isalpha() and code not in NO_COUNTRIES
        for name in (usual, *others.get(code, ()))
    }
    codes = _cities(language) | codes
    no_goods = "".join(
        rf"(?<!\b{word} )" for word in packs.read(language, "search.before_goods").split()
    )
    names = "|".join(sorted(codes, key=len, reverse=True))
    return codes, re.compile(rf"{no_goods}\b(?:{names})\b")


def _cities(language: str) -> dict[str, str]:
    """Not those of islands and the poles, which have names such as Christmas and Easter."""
    cities = Locale(language).time_zones
    return {
        " ".join(wording(cities.get(zone, {}).get("city") or name)): code
        for zone, code in get_global("zone_territories").items()
        for region, _, name in [zone.replace("_", " ").rpartition("/")]
        if region in CONTINENTS and code.isalpha()
    }
