"""Dates and times of day."""

import re
from contextlib import suppress
from datetime import date

from tools.spoken.pronunciation.reader import ALONE, DASH, Match, Reader, Rule, any_of, rule

HOUR, MINUTE = r"(?:2[0-4]|[01]?\d)", r"[0-5]\d"
DAY, YEAR = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:19|20)\d\d"
HALF = r"(?i:[ap]\.m\.?|[ap]m\b)"
END = r"(?!\w|[-.,:/]\d)"


class Calendar(Reader):
    def __init__(self, language: str) -> None:
        super().__init__(language)
        self._dates, self._times = self.pack["dates"], self.pack["times"]
        self._months, self._weekdays = (
            {
                written: number
                for width in ("abbreviated", "wide")
                for number, name in names["format"][width].items()
                for stem in (name.rstrip("."), *[name[:3]] * (width == "abbreviated"))
                for written in (stem, stem.capitalize(), stem.upper())
            }
            for names in (self.locale.months, self.locale.days)
        )
        for short, day in self._dates["other_weekdays"]:
            self._weekdays |= dict.fromkeys((short, short.upper()), self._weekdays[day])

    def rules(self) -> list[Rule]:
        nth, the, of = (
            any_of(self._dates[k].split()) for k in ("day_endings", "articles", "links")
        )
        month = rf"(?P<month>{any_of(self._months)})\b(?:\.(?=,|[ ][a-z\d]))?"
        year = rf"(?:,?[ ](?P<year>{YEAR}){END})?"
        weekday = rf"{any_of(self._weekdays)}\b"
        mark = any_of(self._times["hour_marks"].split())
        time = rf"""{HOUR}(?: (?:[:.]{MINUTE})?[ ]?{HALF} | :{MINUTE}(?::{MINUTE})?(?!\w)
            | [ ]?{mark}(?:[ ]?{MINUTE})?(?!\w|/(?!\d\d?[ ]?{mark})) )"""
        date_cue = rf"\b(?:{weekday}|(?i:{any_of(self._dates['cues'].split())})\b)"
        short_date = r"\d\d/\d\d"
        years = dict(self._dates["before_a_year"])
        dotted = rf"{HOUR}\.[0-5][05]"
        amounts = [*dict(self.pack["units"]), *self.locale.currencies, *"£$€"]
        amounts += [name for names in self.pack["money"]["names"] for name in names]
        no_amount = rf"{END}(?![ ]?{any_of(amounts)}(?![\w'’]))"
        cue = rf"\b(?:{weekday}|(?i:{any_of(self._times['cues'].split())})\b)"
        links = any_of(self._times["links"].split())
        after_cue = re.compile(rf"{cue}(?:[-–—\s.,:&/]|\b(?i:{links})\b|\d\d?[.:h]\d\d)*$")
        after_date_cue = re.compile(
            rf"{date_cue}[.,:]?[ ](?:{short_date}(?:[-–— ,&]|\b(?i:{links})\b)+)*$"
        )
        beside_cue = re.compile(
            rf"""\.?(?:[\s,:&/]|\b(?i:{links})\b)+{cue}
            |[.,:]*[ ](?:{DAY}{nth}?[ ]{month}|{time}|{dotted}|{HOUR}{DASH}\d)""",
            re.VERBOSE,
        )
        zone = re.compile(rf"[ ]{any_of(self._times['zones'].split())}\b")

        def is_cued(match: Match) -> bool:
            return bool(after_cue.search(match.string, max(match.start() - 60, 0), match.start()))

        def hours(match: Match) -> str | None:
            """ "10.00-16.00" and "9-5" are times only where the words around them say so."""
            is_time = is_cued(match) or zone.match(match.string, match.end())
            return self._time_or_range(match) if is_time else None

        def day_and_month(match: Match) -> str | None:
            """ "18/10" may be a kind of steel, so it too takes a cue."""
            is_date = after_date_cue.search(match.string, max(match.start() - 60, 0), match.start())
            words = self._without_year(match) if is_date else None
            return f"{words} {self._dates['through']}" if words and match["dash"] else words

        after_a_date = re.compile(rf"{DAY}{nth}?[ ](?:{of}[ ])?{month}{year}$")

        def between_dates(match: Match) -> str | None:
            is_range = after_a_date.search(match.string, max(match.start() - 30, 0), match.start())
            return through(match) if is_range else None

        def through(_dash: Match) -> str:
            return f" {self._dates['through']} "

        def months(match: Match) -> str:
            names = self.locale.months["format"]["wide"]
            return through(match).join(names[self._months[each]] for each in match.groups())

        def founded(match: Match) -> str:
            return f"{years[match[1].lower()]} {self.number(int(match[2]), 'year')}"

        def lone_weekday(match: Match) -> str | None:
            is_day = match[1].lower() not in self._dates["also_words"].split()
            is_day = is_day or is_cued(match) or bool(beside_cue.match(match.string, match.end()))
            return self._weekday(match) if is_day else None

        return [
            rule(
                rf"{ALONE}(?P<year>{YEAR})-(?P<month>\d\d)-(?P<day>\d\d)(?:T(?=\d)|{END})",
                self._date,
            ),
            rule(
                rf"""{ALONE}(?P<a>\d\d?)(?P<by>[/.-])(?P<b>\d\d?)(?P=by)
                (?P<year>{YEAR}|(?<=/)\d\d){END}""",
                self._in_figures,
            ),
            rule(
                rf"{ALONE}(?P<a>\d\d)/(?P<b>\d\d)(?:(?P<dash>{DASH})(?={short_date})|{END})",
                day_and_month,
            ),
            rule(rf"{DASH}(?={DAY}{nth}?[ ](?:{of}[ ])?{month})", between_dates),
            rule(
                rf"(?<=[\dmhM]){DASH}(?=(?:12[ ])?{any_of(self._times['words'].split())}\b)",
                through,
            ),
            rule(rf"\b({any_of(self._months)})\.?{DASH}({any_of(self._months)})\b", months),
            rule(rf"{ALONE}((?:1[89]|20)\d0)'?s\b", self._decade),
            rule(rf"\b((?i:{any_of(years)}))\.?[ ]?({YEAR}){END}", founded),
            rule(
                rf"""(?:\b(?i:{the})[ ])?{ALONE}(?:(?P<first>{DAY}){nth}?{DASH})?
                (?P<day>{DAY}){nth}?[ ](?:{of}[ ])?{month}{year}""",
                self._date,
            ),
            rule(
                rf"""(?<!%[ ])\b{month}[ ]  # "0% APR" is no month
                (?:(?P<first>{DAY}){DASH})?(?P<day>{DAY}){nth}?{END}{year}""",
                self._date if self._dates["month_may_lead"] else lambda _: None,
            ),
            rule(rf"\b({weekday})\.?{DASH}({weekday})(?:\.(?=[ ][a-z\d:]))?", self._weekday_range),
            rule(
                rf"""(?:{ALONE}|(?<=\dT))(?:(?P<first>{time}|{dotted}|{HOUR}){DASH})?(?P<last>{time})
                (?:(?<=:\d\d:\d\d)(?:\.\d+)?(?:[+-]\d\d:\d\d)?)?""",
                self._time_or_range,
            ),
            rule(
                rf"""{ALONE}(?<![£$€])(?:(?P<first>{dotted}|{HOUR}){DASH})?
                (?P<last>{dotted}|(?(first){HOUR}|(?!))){no_amount}""",
                hours,
            ),
            rule(rf"\b({weekday})(?![-'’])(?:\.(?=,|[ ][a-z\d:]))?", lone_weekday),
            rule(rf"\b{month}[ ](?P<year>{YEAR}){END}", self._month_of_year),
        ]

    def _date(self, match: Match) -> str | None:
        month = self._months.get(match["month"]) or int(match["month"])
        first = match.groupdict().get("first")
        if not (words := self._day(int(match["day"]), month, match["year"])):
            return None
        return f"{self._nth(int(first))} {self.link(match)} {words}" if first else words

    def _decade(self, match: Match) -> str | None:
        year = self.number(int(match[1]), "year")
        endings = (each for each in self._dates["decade"] if year.endswith(each[0]))
        return next((year.removesuffix(old) + new for old, new in endings), None)

    def _month_of_year(self, match: Match) -> str:
        name = self.locale.months["format"]["wide"][self._months[match["month"]]]
        return f"{name} {self.number(int(match['year']), 'year')}"

    def _in_figures(self, match: Match) -> str | None:
        """Where 05/01 may be January or May, it is read as written."""
        a, b, year = int(match["a"]), int(match["b"]), match["year"].rjust(3, "0").rjust(4, "2")
        if a > 12 or a == b or (b <= 12 and not self._dates["month_may_lead"]):
            return self._day(a, b, year)
        if b > 12:
            return self._day(b, a, year)
        return f"{a}, {b}, {self.number(int(year), 'year')}"

    def _without_year(self, match: Match) -> str | None:
        a, b = int(match["a"]), int(match["b"])
        if a > 12 or not self._dates["month_may_lead"]:
            return self._day(a, b, None)
        return self._day(b, a, None) if b > 12 else None

    def _day(self, day: int, month: int, year: str | None) -> str | None:
        with suppress(ValueError):
            date(int(year or 2000), month, day)  # a leap year, if none is given
            name = self.locale.months["format"]["wide"][month]
            words: str = self._dates["date"].format(day=self._nth(day), month=name)
            return f"{words} {self.number(int(year), 'year')}" if year else words
        return None

    def _nth(self, day: int) -> str:
        kind = "ordinal" if day <= self._dates["ordinal_up_to"] else "cardinal"
        return str(self._dates["day"].format(self.number(day, kind)))

    def _weekday(self, match: Match, group: int = 1) -> str:
        return str(self.locale.days["format"]["wide"][self._weekdays[match[group]]])

    def _weekday_range(self, match: Match) -> str:
        return f"{self._weekday(match)} {self._dates['through']} {self._weekday(match, 2)}"

    def _time_or_range(self, match: Match) -> str:
        last = match["last"]
        words = (last if last.isdecimal() else self._time(last)) + self.full_stop(match)
        if not (first := match["first"]):
            return words
        return f"{first if first.isdecimal() else self._time(first)} {self.link(match)} {words}"

    def _time(self, written: str) -> str:
        figures = "".join(c if c.isdecimal() else " " for c in written).split()
        hour, minute = int(figures[0]), int([*figures, "0"][1])
        half = next((c for c in written.lower() if c in "ap"), "")
        if not self._times["twelve_hours"]:
            hour, half = hour % 12 + 12 * (half == "p") if half else hour, ""
        elif hour > 12 or written.startswith("0"):
            hour, half = hour % 12 or 12, half or "ap"[12 <= hour < 24]
        minutes = self.number(minute, of=self._times["minute"]) if minute else ""
        if 0 < minute < 10:
            minutes = self._times["few_minutes"].format(minutes)
        rest = f"{minutes} {self._times[half] if half else ''}".strip()
        return f"{self.counted(hour, *self._times['hour'])} {rest or self._times['sharp']}".strip()
