"""The figures behind the reports.

Each finished day is added up once and stored. That keeps reports quick however many calls there
were, and true after the calls themselves have been erased.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import Any

from django.conf import settings
from django.db.models import Count, Max, Min, QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from tools.models import ToolRun
from voiceapp.calls.models import Call, Entry
from voiceapp.desk.models import DailyFigures

DAY = timedelta(days=1)


@dataclass
class Figures:
    outcomes: Counter[str] = field(default_factory=Counter)
    waits: Counter[str] = field(default_factory=Counter)  # how many of each length in ms
    tool_runs: Counter[str] = field(default_factory=Counter)
    tool_failures: Counter[str] = field(default_factory=Counter)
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
    """Every day from `first` to `last`: stored if it has been, or else added up now."""
    stored = DailyFigures.objects.filter(day__range=(first, last))
    known = {row.day: Figures.load(row.figures) for row in stored}
    known |= _add_up(max(first, _first_unstored_day() or first), last)
    return {day: known.get(day) or Figures() for day in _days(first, last)}


def by_week(days: dict[date, Figures]) -> dict[date, Figures]:
    """Keyed by each week's first day. Weeks begin on Monday."""
    weeks = (list(week) for _, week in groupby(days, lambda day: day.isocalendar().week))
    return {week[0]: Figures.total(days[day] for day in week) for week in weeks}


def first_unfinished_day() -> date:
    """A day is finished once the last call that could have begun in it must be over."""
    margin = timedelta(minutes=settings.MAX_CALL_MINUTES, hours=1)
    return timezone.localdate(timezone.now() - margin)


def store_finished_days() -> None:
    unfinished = first_unfinished_day()
    calls = Call.objects.filter(started_at__lt=midnight(unfinished))
    if first := _first_unstored_day():
        calls = calls.filter(started_at__gte=midnight(first))
    if earliest := calls.aggregate(at=Min("started_at"))["at"]:
        for day in _days(timezone.localdate(earliest), unfinished - DAY):
            if figures := _add_up(day, day).get(day):
                DailyFigures.objects.get_or_create(day=day, defaults={"figures": vars(figures)})


def unanswered_questions(first: date, last: date) -> QuerySet:
    """The questions that got no answer, the commonest first."""
    return (
        Entry.objects.filter(
            kind=Entry.Kind.UNANSWERED,
            at__gte=midnight(first),
            at__lt=midnight(last + DAY),
            call__is_rehearsal=False,
        )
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


def _first_unstored_day() -> date | None:
    latest = DailyFigures.objects.aggregate(day=Max("day"))["day"]
    return latest + DAY if latest else None


def _add_up(first: date, last: date) -> dict[date, Figures]:
    """Count the ended calls, each with all that happened in it, on the day that it began."""
    calls = ended_calls().filter(
        started_at__gte=midnight(first), started_at__lt=midnight(last + DAY), is_rehearsal=False
    )
    zone = timezone.get_current_timezone()
    days: dict[date, Figures] = defaultdict(Figures)
    day_of = {}
    for id, at, outcome, cost, silence_ms in calls.values_list(
        "id", "started_at", "outcome", "cost", "longest_silence_ms"
    ):
        day = day_of[id] = days[at.astimezone(zone).date()]
        day.outcomes[outcome] += 1
        day.cost += cost
        day.longest_silence_ms = max(day.longest_silence_ms, silence_ms)

    discarded = Figures()  # takes the rows of a call that ends between these queries
    entries = Entry.objects.filter(
        call__in=calls, at__gte=midnight(first), kind__in=[Entry.Kind.WAIT, Entry.Kind.UNANSWERED]
    )
    for id, kind, duration_ms in entries.order_by().values_list("call", "kind", "duration_ms"):
        if kind == Entry.Kind.WAIT:
            day_of.get(id, discarded).waits[str(round(duration_ms, -1))] += 1
        else:
            day_of.get(id, discarded).unanswered += 1

    runs = ToolRun.objects.filter(call_id__in=calls.values("id"))
    for id, name, state in runs.values_list("call_id", "name", "state"):
        day_of.get(id, discarded).tool_runs[name] += 1
        if state in (ToolRun.State.FAILED, ToolRun.State.UNKNOWN):
            day_of.get(id, discarded).tool_failures[name] += 1
    return days
