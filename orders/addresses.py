"""A delivery address in the parts that a shop's system wants, from a caller's one line."""

import re
from dataclasses import asdict, dataclass, replace
from functools import cache

from anyascii import anyascii
from babel import Locale
from django.conf import settings

from tools.language import packs

_NEED_A_REGION = ("US", "CA", "AU")
_POSTCODE_SHAPES = (
    r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}",
    r"[A-Z]\d[A-Z] ?\d[A-Z]\d",
    r"\d{5}(?:-\d{4})?",
    r"\d{4} ?(?-i:[A-Z]{2})",
    r"\d{4}",
)
_POSTCODE = re.compile(rf"(?i)(?<=[ ,])(?:{'|'.join(_POSTCODE_SHAPES)})(?=[ ,]|$)")
_STREET_THEN_TOWN = re.compile(rf"(?i)(.*?\d.*? \S+ {packs.pattern('orders.streets')}\b\.?) (.+)")
# "Flat 2", "3 Mill Lane" or "Kerkstraat 5", but not "I've moved to 3 Mill Lane".
_LINE = re.compile(rf"(?i)(?:{packs.pattern('orders.dwellings')}\.? )*\d.*|[^\W\d]+ \d+\w?")
_REGION = re.compile(r"(.+?)[ ,]+([A-Z]{2,3})")


@dataclass(frozen=True)
class Address:
    first_name: str = ""
    last_name: str = ""
    company: str = ""
    street: str = ""
    street_2: str = ""
    town: str = ""
    region: str = ""  # its code
    postcode: str = ""
    country: str = ""  # its two letters

    @property
    def lacks_region(self) -> bool:
        return self.country in _NEED_A_REGION and not self.region

    def is_shown_by(self, stored: "Address") -> bool:
        """A shop may respell the case, accents and spaces, and set a region of its own."""
        ours = self if self.country in _NEED_A_REGION else replace(self, region=stored.region)
        return [*map(_bare, asdict(ours).values())] == [*map(_bare, asdict(stored).values())]


def parse(text: str, old: Address) -> Address:
    """A part that the words do not make plain is left blank. The name stays the old one."""
    text, country = _without_country(" ".join(text.split()).strip(" ,."))
    new = Address(old.first_name, old.last_name, street=text, country=country or old.country)
    if not (postcodes := list(_POSTCODE.finditer(text))):
        return new
    found = postcodes[-1]
    street, town = text[: found.start()].strip(" ,"), text[found.end() :].strip(" ,")
    if not country and _shape(found[0]) != _shape(old.postcode):
        new = replace(new, country="")
    if not town:
        if new.country in _NEED_A_REGION and (ending := _REGION.fullmatch(street)):
            street, new = ending[1], replace(new, region=ending[2])
        street, town = _street_and_town(street)
    if _bare(town) == _bare(old.town) and _bare(found[0]) == _bare(old.postcode):
        new = replace(new, region=new.region or old.region)
    first, _comma, second = street.partition(",")
    if not any(map(str.isalpha, first)):  # "8, rue de l'Exemple"
        first, second = street, ""
    return replace(new, street=first, street_2=second.strip(), town=town, postcode=found[0].upper())


def is_plain(new: Address, old: Address) -> bool:
    """Whether a parsed address can be sent with nobody to look it over."""
    are_lines = all(_LINE.fullmatch(line) for line in (new.street, new.street_2 or new.street))
    is_a_town = re.fullmatch(r"[^\W\d]+(?:[-' ’.]+[^\W\d]+){0,3}", new.town)
    is_whole = are_lines and is_a_town and new.postcode and not new.lacks_region
    return bool(is_whole) and new.country == old.country


def countries(language: str) -> dict[str, str]:
    """Names, by code."""
    names = Locale.parse(language).territories.items()
    groups = ("EU", "EZ", "QO", "UN", "XA", "XB", "ZZ")
    return {code: name for code, name in names if code.isalpha() and code not in groups}


def _street_and_town(text: str) -> tuple[str, str]:
    street, comma, town = text.rpartition(",")
    if comma:
        return street.strip(), town.strip()
    found = _STREET_THEN_TOWN.fullmatch(text)
    return (found[1], found[2]) if found else (text, "")


def _without_country(text: str) -> tuple[str, str]:
    """Only what follows the postcode can be one, as Georgia and Jersey are also other places."""
    end = max((found.end() for found in _POSTCODE.finditer(text)), default=len(text))
    for gap in re.finditer("[ ,]+", text):
        if gap.start() >= end and (code := _country_codes().get(_bare(text[gap.end() :]))):
            return text[: gap.start()], code
    return text, ""


@cache
def _country_codes() -> dict[str, str]:
    named = (each for language, _name in settings.LANGUAGES for each in countries(language).items())
    return {_bare(name): code for code, name in named} | {"uk": "GB", "usa": "US"}


def _shape(postcode: str) -> str:
    fitting = (shape for shape in _POSTCODE_SHAPES if re.fullmatch(shape, postcode.upper()))
    return next(fitting, "")


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, anyascii(text).casefold()))
