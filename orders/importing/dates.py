"""Dates as shops and spreadsheets write them. One with no zone is in the shop's."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from babel.dates import get_day_names, get_month_names
from dateutil import parser
from django.utils.translation import gettext as _

from orders.importing.drafts import BadValue
from orders.importing.synonyms import words
from orders.importing.values import Choice
from tools.language import packs

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b,?(.*)")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)(.*)")
_SERIAL = re.compile(r"[2-7]\d{4}([.,]\d+)?")
_UNIX = re.compile(r"(\d{10})(\d{3})?")
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
_ZONE_HOURS = {"CET": 1, "CEST": 2, "BST": 1, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5}
_ZONE_HOURS |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AEST": 10, "AEDT": 11}


def _parser_words() -> dict[str, str]:
    """What dateutil is to read in place of each day and month that it does not know."""
    known = parser.parserinfo()
    names: dict[str, str] = {}
    for language in packs.languages():
        names |= {words(day)[0]: "" for day in get_day_names(locale=language).values()}
        for width in ("wide", "abbreviated"):
            for number, month in get_month_names(width, locale=language).items():
                names[words(month)[0]] = known.MONTHS[number - 1][-1]
    names = {name: read for name, read in names.items() if known.weekday(name) is None}
    return names | dict(packs.listed("orders.date_words"))


_PARSER_WORDS = _parser_words()


def moment(text: str, field: str, order: Choice, zone: tzinfo) -> datetime | None:
    """None for a system's way of writing no date, and while its day and month are in doubt."""
    try:
        found = _read(text, field, order)
        if found and found.year > 2200:
            raise ValueError
    except (ValueError, OverflowError):
        raise BadValue(_("“%(text)s” is not a date") % {"text": text[:50]}) from None
    if not found or found.year <= 1970:
        return None
    return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=zone).astimezone(UTC)


def _read(text: str, field: str, order: Choice) -> datetime | None:
    if text[4:5] == "-" or (len(text) == 8 and text.isdigit()):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    text = unicodedata.normalize("NFKC", text[:100])
    if not text.strip("0-/: "):
        return None
    if _SERIAL.fullmatch(text):
        days = float(text.replace(",", "."))
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86400))
    if unix := _UNIX.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    if parts := _YEAR_FIRST.fullmatch(text):
        return _at(parts[1], parts[3], parts[4], parts[5])
    if not (parts := _YEAR_LAST.fullmatch(text)):
        return _in_words(text)
    first, separator, second, year, rest = parts.groups()
    if int(first) > 12 or int(second) > 12:
        way = DAY_FIRST if int(first) > 12 else MONTH_FIRST
    elif int(first) == int(second):
        return _at(year, first, second, rest)
    # Nobody who writes dates with dots puts the month first.
    elif settled := order.settle(field, text, DAY_FIRST if separator == "." else ""):
        return _at(year, *((second, first) if settled == DAY_FIRST else (first, second)), rest)
    else:
        return None
    found = _at(year, *((second, first) if way == DAY_FIRST else (first, second)), rest)
    order.saw(field, way, text)
    return found


def _at(year: str, month: str, day: str, time: str) -> datetime:
    iso = f"{year if len(year) == 4 else f'20{year}'}-{month:0>2}-{day:0>2}"
    datetime.fromisoformat(iso)  # the parser would swap an impossible month for the day
    if clock := re.fullmatch(r"(?: (\d\d?):(\d\d)(?::(\d\d))?(?: ?([AP])M)?)?", time):
        hour, minute, second = (int(part or 0) for part in clock.groups()[:3])
        hour = hour % 12 + 12 * (clock[4] == "P") if clock[4] else hour
        return datetime.fromisoformat(iso).replace(hour=hour, minute=minute, second=second)
    return _parsed(f"{iso} {time.removeprefix('T')}")


def _in_words(text: str) -> datetime:
    without_time = re.split(r"\d\d?[:h]\d\d", text)[0]
    if len(re.findall(r"\d+", without_time)) < 2 and not re.search(r":\d\d.* \d{4}", text):
        raise ValueError  # the parser would make up the missing part
    found = _parsed(text)
    if found.year == 1:
        raise ValueError
    return found


def _parsed(text: str) -> datetime:
    text = re.sub(r"(?i)([ap])\.m\.", r"\1m", text)
    text = re.sub(
        r"[^\W\d_]+\.?", lambda word: _PARSER_WORDS.get("".join(words(word[0])), word[0]), text
    )
    text = re.sub(r"(\d) ?h ?(\d\d)", r"\1:\2", text)
    # The parser reads "GMT+2" as POSIX does, two hours behind, which nobody means.
    text = re.sub(r"(?:GMT|UTC)(?=[+-])|\(.*\)$", " ", text)
    return parser.parse(text, default=datetime.fromisoformat("0001-01-01"), tzinfos=_zone)


def _zone(name: str | None, offset_s: int | None) -> tzinfo | None:
    if offset_s is not None:
        return timezone(timedelta(seconds=offset_s))
    if name and name not in _ZONE_HOURS:
        raise ValueError
    return timezone(timedelta(hours=_ZONE_HOURS[name])) if name else None
