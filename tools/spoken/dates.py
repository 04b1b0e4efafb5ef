"""Dates, as ISO 8601, counted from today in the shop's time zone."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta

from babel.dates import get_day_names, get_month_names
from django.utils import timezone

from tools.spoken.words import Found, Sentence, fold

LANGUAGES = ("en", "fr")
MONTHS = {
    fold(name).rstrip("."): number
    for language in LANGUAGES
    for width in ("wide", "abbreviated")
    for number, name in get_month_names(width, locale=language).items()
}
WEEKDAYS = {
    fold(name): number
    for language in LANGUAGES
    for number, name in get_day_names(locale=language).items()
}
DAYS_FROM_TODAY = {"day after tomorrow": 2, "day before yesterday": -2, "today": 0, "tonight": 0}
DAYS_FROM_TODAY |= {"tomorrow": 1, "yesterday": -1, "apres demain": 2, "avant hier": -2}
DAYS_FROM_TODAY |= {"aujourdhui": 0, "ce soir": 0, "demain": 1, "hier": -1}

DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
MONTH = rf"(?P<month>{'|'.join(MONTHS)})"
YEAR = r"(?:,? (?P<year>(?:19|20) ?\d\d))?"


def _on_calendar(match: re.Match[str], today: date) -> date:
    """Without a year, the one nearest to today."""
    day, month = int(match["day"]), MONTHS.get(match["month"]) or int(match["month"])
    if month > 12:  # Day first, unless it cannot be.
        day, month = month, day
    if match["year"]:
        year = int(match["year"].replace(" ", ""))
        return date(year + 2000 if year < 100 else year, month, day)
    candidates = []
    for year in range(today.year - 1, today.year + 2):
        with suppress(ValueError):
            candidates.append(date(year, month, day))
    return min(candidates, key=lambda candidate: abs(candidate - today))


def _by_name(match: re.Match[str], today: date) -> date:
    return today + timedelta(DAYS_FROM_TODAY[match[0].replace("-", " ")])


def _by_count(match: re.Match[str], today: date) -> date:
    days = int(match["count"]) * (7 if match["unit"] in ("week", "semaine") else 1)
    return today + timedelta(-days if match["ago"] or match["ilya"] else days)


def _by_weekday(match: re.Match[str], today: date) -> date:
    ahead = (WEEKDAYS[match["weekday"]] - today.weekday()) % 7
    return today + timedelta(ahead - 7 if match["last"] or match["dernier"] else ahead or 7)


# The most exact first, so that "Tuesday 5 April" is the 5th.
FORMS: list[tuple[re.Pattern[str], Callable[[re.Match[str], date], date]]] = [
    (re.compile(rf"(?<![\w/.-])(?:{pattern})\b"), read)
    for pattern, read in [
        (r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)", _on_calendar),
        (r"(?P<day>\d\d?)[/.-](?P<month>\d\d?)[/.-](?P<year>\d{4}|\d\d)", _on_calendar),
        (rf"{DAY} (?:of )?{MONTH}{YEAR}", _on_calendar),
        (rf"{MONTH}\.? (?:the )?{DAY}{YEAR}", _on_calendar),
        ("|".join(name.replace(" ", "[ -]") for name in DAYS_FROM_TODAY), _by_name),
        (
            r"(?:in |dans |(?P<ilya>il y a )|(?=\d+ \w+ ago))"
            r"(?P<count>\d{1,3}) (?P<unit>day|week|jour|semaine)s?(?P<ago> ago)?",
            _by_count,
        ),
        (rf"(?P<last>last )?(?P<weekday>{'|'.join(WEEKDAYS)})(?P<dernier> dernier)?", _by_weekday),
    ]
]


def dates(sentence: Sentence) -> Iterator[Found]:
    today = timezone.localdate()
    for pattern, read in FORMS:
        for match, start, end in sentence.search(pattern):
            with suppress(ValueError):  # 31 April
                yield Found(read(match, today).isoformat(), start, end)
