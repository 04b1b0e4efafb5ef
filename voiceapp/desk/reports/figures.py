"""The figures behind the reports. `counting` stores them, a row a day."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import Any

from django.db.models import Count, Max, QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from tools.models import ToolRun
from voiceapp.calls.models import Call, Entry
from voiceapp.desk.models import DailyFigures

DAY = timedelta(days=1)
QUESTIONS_READ = 500
RATINGS = {True: "good", False: "bad"}


@dataclass
class Figures:
    outcomes: Counter[str] = field(default_factory=Counter)
    waits: Counter[str] = field(default_factory=Counter)  # how many of each length in ms
    tool_runs: Counter[str] = field(default_factory=Counter)
    tool_failures: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)
    ratings: Counter[str] = field(default_factory=Counter)
    repeat_calls: int = 0
    unanswered: int = 0
    cost: float = 0
    longest_silence_ms: int = 0

    @classmethod
    def total(cls, parts: Iterable["Figures"]) -> "Figures":
        whole = cls()
        for part in parts:
            whole.outcomes.update(part.outcomes)
            whole.waits.update(part.waits)
            whole.tool_runs.update(part.tool_runs)
            whole.tool_failures.update(part.tool_failures)
            whole.reasons.update(part.reasons)
            whole.languages.update(part.languages)
            whole.ratings.update(part.ratings)
            whole.repeat_calls += part.repeat_calls
            whole.unanswered += part.unanswered
            whole.cost += part.cost
            whole.longest_silence_ms = max(whole.longest_silence_ms, part.longest_silence_ms)
        return whole

    @classmethod
    def load(cls, stored: dict) -> "Figures":
        values: dict[str, Any] = {
            k: Counter(v) if type(v) is dict else v for k, v in stored.items()
        }
        return cls(**values)

    def add(self, call: Call, runs: Iterable[ToolRun]) -> None:
        self.outcomes[call.outcome] += 1
        self.reasons[call.reason] += 1
        self.languages[call.language] += 1
        self.add_rating(call.rating)
        self.repeat_calls += call.is_repeat
        self.cost += call.cost
        self.longest_silence_ms = max(self.longest_silence_ms, call.longest_silence_ms)
        for run in runs:
            if not (run.is_read_back or run.is_question):
                self.tool_runs[run.name] += 1
            if run.state in (ToolRun.State.FAILED, ToolRun.State.UNKNOWN):
                self.tool_failures[run.name] += 1

    def add_rating(self, rating: bool | None, times: int = 1) -> None:
        if rating is not None:
            self.ratings[RATINGS[rating]] += times

    def add_entry(self, kind: str, duration_ms: int) -> None:
        if kind == Entry.Kind.WAIT:
            self.waits[str(round(duration_ms, -1))] += 1
        elif kind == Entry.Kind.UNANSWERED:
            self.unanswered += 1

    @property
    def calls(self) -> int:
        return self.outcomes.total()

    @property
    def runs(self) -> int:
        return self.tool_runs.total()

    @property
    def failures(self) -> int:
        return self.tool_failures.total()

    @property
    def wait_p50_ms(self) -> int | None:
        return self._wait_ms(0.5)

    @property
    def wait_p95_ms(self) -> int | None:
        return self._wait_ms(0.95)

    def _wait_ms(self, share: float) -> int | None:
        rank = math.ceil(share * self.waits.total())
        for length in sorted(self.waits, key=int):
            rank -= self.waits[length]
            if rank <= 0:
                return int(length)
        return None


def by_day(first: date, last: date) -> dict[date, Figures]:
    stored = DailyFigures.objects.filter(day__range=(first, last))
    known = {row.day: Figures.load(row.figures) for row in stored}
    return {day: known.get(day) or Figures() for day in _days(first, last)}


def by_week(days: dict[date, Figures]) -> dict[date, Figures]:
    """Keyed by each week's first day. Weeks begin on Monday."""
    weeks = (list(week) for _, week in groupby(days, lambda day: day.isocalendar().week))
    return {week[0]: Figures.total(days[day] for day in week) for week in weeks}


def unanswered_questions(first: date, last: date) -> QuerySet:
    """The latest questions that got no answer, the commonest first."""
    asked = Entry.objects.filter(
        kind=Entry.Kind.UNANSWERED, at__gte=midnight(first), at__lt=midnight(last + DAY)
    )
    latest = asked.filter(call__is_rehearsal=False).order_by("-at").values("pk")
    return (
        Entry.objects.filter(pk__in=latest[:QUESTIONS_READ])
        .values(folded=Lower("text"))
        .annotate(question=Max("text"), times=Count("*"), latest=Max("at"))
        .order_by("-times", "-latest")
    )


def ended_calls() -> QuerySet[Call]:
    # With `state=ENDED`, SQLite would choose the index on states, and so read every call.
    return Call.objects.exclude(state__in=[Call.State.DIALLING, *Call.LIVE])


def midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_current_timezone())


def _days(first: date, last: date) -> list[date]:
    return [first + DAY * offset for offset in range((last - first).days + 1)]
