"""Dates, as ISO 8601, counted from today in the shop's time zone."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta

from babel.dates import get_day_names, get_month_names
from django.utils import timezone

from tools.language import packs
from tools.spoken.words import Found, Sentence, fold

MONTHS = {
    fold(name).rstrip("."): number
    for language in packs.languages()
    for width in ("wide", "abbreviated")
    for number, name in get_month_names(width, locale=language).items()
}
WEEKDAYS = {
    fold(name): number
    for language in packs.languages()
    for number, name in get_day_names(locale=language).items()
}
DAYS_FROM_TODAY = packs.meanings("spoken.dates.days_from_today")
DAYS_IN = packs.meanings("spoken.dates.days_in")
OF, THE, AHEAD, AGO_BEFORE, AGO_AFTER, LAST_BEFORE, LAST_AFTER = (
    packs.pattern(f"spoken.dates.{key}")
    for key in ("of", "the", "ahead", "ago.before", "ago.after", "last.before", "last.after")
)

DAY = rf"(?P<day>\d\d?){packs.pattern('spoken.dates.day_endings')}?"
MONTH = rf"(?P<month>{'|'.join(MONTHS)})"
WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})"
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
    return today + timedelta(int(DAYS_FROM_TODAY[match[0].replace("-", " ")]))


def _by_count(match: re.Match[str], today: date) -> date:
    days = int(match["count"]) * int(DAYS_IN[match["unit"]])
    return today + timedelta(-days if match["before"] or match["after"] else days)


def _by_weekday(match: re.Match[str], today: date) -> date:
    ahead = (WEEKDAYS[match["weekday"]] - today.weekday()) % 7
    return today + timedelta(ahead - 7 if match["before"] or match["after"] else ahead or 7)


# The most exact first, so that "Tuesday 5 April" is the 5th.
FORMS: list[tuple[re.Pattern[str], Callable[[re.Match[str], date], date]]] = [
    (re.compile(rf"(?<![\w/.-])(?:{pattern})\b"), read)
    for pattern, read in [
        (r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)", _on_calendar),
        (r"(?P<day>\d\d?)[/.-](?P<month>\d\d?)[/.-](?P<year>\d{4}|\d\d)", _on_calendar),
        (rf"{DAY} (?:{OF} )?{MONTH}{YEAR}", _on_calendar),
        (rf"{MONTH}\.? (?:{THE} )?{DAY}{YEAR}", _on_calendar),
        ("|".join(name.replace(" ", "[ -]") for name in DAYS_FROM_TODAY), _by_name),
        (
            rf"(?:{AHEAD} |(?P<before>{AGO_BEFORE} )|(?=\d+ \w+ {AGO_AFTER}))"
            rf"(?P<count>\d{{1,3}}) (?P<unit>{'|'.join(DAYS_IN)})s?(?P<after> {AGO_AFTER})?",
            _by_count,
        ),
        (rf"(?P<before>{LAST_BEFORE} )?{WEEKDAY}(?P<after> {LAST_AFTER})?", _by_weekday),
    ]
]


def dates(sentence: Sentence) -> Iterator[Found]:
    today = timezone.localdate()
    for pattern, read in FORMS:
        for match, start, end in sentence.search(pattern):
            with suppress(ValueError):  # 31 April
                yield Found(read(match, today).isoformat(), start, end)
