"""Settling the outcome of each ended call, and adding the call to its day's figures.

A call is added once, and is never taken out. So reports are quick however many calls there were,
and stay as they are when calls are erased. A later change of outcome moves it within its day.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from itertools import pairwise
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from orders.models import Case, Enquiry
from orders.store.database import locked
from tools.models import ToolRun
from tools.results import Failed
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.tool_runs.saved_runs import UNFINISHED
from voiceapp.desk.inbox import uuids
from voiceapp.desk.models import DailyFigures, IndexedCall
from voiceapp.desk.reports.figures import DAY, Figures, ended_calls
from voiceapp.desk.reports.reasons import reason_for, tool_meant

BATCH = 200  # calls per transaction, so that live calls never wait long to write
REPEAT_WITHIN = timedelta(days=3)
LOCK = "daily figures"

Outcome, Revision = Call.Outcome, Call.Revision
Days = dict[date, Figures]


def count_ended_calls(*, wait_for_tools: bool = True) -> None:
    """A tool that is still running may yet fail or file a case, so its call can wait for it."""
    due = ended_calls().filter(counted_on=None, is_rehearsal=False)
    if wait_for_tools:
        running = ToolRun.objects.filter(call_id=OuterRef("pk"), state__in=UNFINISHED)
        due = due.exclude(Exists(running))
    ids = [pk for _, pk in sorted(due.values_list("started_at", "pk"))]
    for start in range(0, len(ids), BATCH):
        with _adding() as days:  # under its lock, no other process has counted what is still due
            _count(list(due.filter(pk__in=ids[start : start + BATCH])), days)


def correct(call_id: UUID, outcome: str) -> None:
    """A supervisor's word is final: no later call changes it."""
    count_ended_calls(wait_for_tools=False)
    with _adding() as days:
        _revise(Call.objects.filter(pk=call_id), outcome, Revision.CORRECTED, days)


def rate(call_id: UUID, is_good: bool) -> bool:
    """A later rating replaces an earlier one. False if there is no such call."""
    with _adding() as days:
        call = Call.objects.filter(pk=call_id).exclude(state=Call.State.DIALLING).first()
        if not call:
            return False
        if call.counted_on:
            days[call.counted_on].add_rating(call.rating, -1)
            days[call.counted_on].add_rating(is_good)
        Call.objects.filter(pk=call_id).update(rating=is_good, is_reviewed=False)
        IndexedCall.objects.filter(call=call).update(rating=is_good)
    return True


@contextmanager
def _adding() -> Iterator[Days]:
    """What is put in these days is added to those that are stored."""
    days: Days = defaultdict(Figures)
    with locked(LOCK):
        yield days
        stored = DailyFigures.objects.in_bulk(days)
        for day, more in days.items():
            before = Figures.load(stored[day].figures if day in stored else {})
            DailyFigures(day, vars(Figures.total([before, more]))).save()


def _count(calls: list[Call], days: Days) -> None:
    runs, kinds = defaultdict(list), defaultdict(list)
    made = ToolRun.objects.filter(call_id__in=[call.pk for call in calls])
    for run in made.defer("arguments").order_by("started_at"):
        runs[run.call_id].append(run)
    problems = dict(made.values_list("pk", "arguments__kind"))
    cases = Case.objects.filter(call_id__in=[str(call.pk) for call in calls])
    for call_id, kind in cases.order_by("created_at").values_list("call_id", "kind"):
        kinds[UUID(call_id)].append(kind)
    repeats, waiting = _repeats(calls), _about_an_open_case(calls)
    second_calls = {second for _, second in repeats}

    for call in calls:
        if call.outcome in (Outcome.RESOLVED, Outcome.ANSWERED) and call.pk in waiting:
            call.outcome = Outcome.WITH_STAFF
        if call.outcome in Call.WITH_NOBODY and call.pk in kinds:
            call.outcome = Outcome.WITH_STAFF
        call.reason = reason_for(kinds.get(call.pk, []), _tools_meant(runs[call.pk], problems))
        call.is_repeat = call.pk in second_calls
        call.counted_on = timezone.localdate(call.started_at)
        days[call.counted_on].add(call, runs[call.pk])
        _save(call, "reason", "is_repeat", "counted_on")

    day_of = {call.pk: days[call.counted_on] for call in calls if call.counted_on}
    entries = Entry.objects.filter(call__in=calls).order_by()
    for pk, kind, duration_ms in entries.values_list("call", "kind", "duration_ms"):
        day_of[pk].add_entry(kind, duration_ms)

    first_calls = Call.objects.filter(pk__in={first for first, _ in repeats}, revision="")
    seemed_resolved = first_calls.filter(outcome=Outcome.RESOLVED).exclude(counted_on=None)
    _revise(seemed_resolved, Outcome.UNRESOLVED, Revision.CALLED_AGAIN, days)


def _revise(calls: QuerySet[Call], outcome: str, revision: str, days: Days) -> None:
    for call in calls:
        if call.counted_on:
            days[call.counted_on].outcomes[call.outcome] -= 1
            days[call.counted_on].outcomes[outcome] += 1
        call.outcome, call.revision = outcome, revision
        _save(call, "revision")


def _save(call: Call, *more: str) -> None:
    """With no error if it has just been erased."""
    fields = {name: getattr(call, name) for name in ("outcome", *more)}
    Call.objects.filter(pk=call.pk).update(**fields)
    IndexedCall.objects.filter(call=call).update(outcome=call.outcome)


def _tools_meant(runs: Iterable[ToolRun], problems: dict[UUID, object]) -> list[str]:
    """Without the names that a model made up."""
    return [
        tool_meant(run.name, problems.get(run.pk))
        for run in runs
        if not (isinstance(run.result, Failed) and run.result.code == "unknown_tool")
    ]


def _enquiries(calls: Iterable[Call]) -> QuerySet[Enquiry]:
    return Enquiry.objects.filter(call_id__in=[str(call.pk) for call in calls])


def _repeats(calls: list[Call]) -> set[tuple[UUID, UUID]]:
    """Each first and second call about one order, of which at least one is among these."""
    if not calls:
        return set()
    starts = [call.started_at for call in calls]
    # An enquiry is dated by its last question, which comes some time into its call.
    period = min(starts) - REPEAT_WITHIN, max(starts) + REPEAT_WITHIN + DAY
    near = Enquiry.objects.filter(order__in=_enquiries(calls).values("order"), at__range=period)
    asked = list(near.values_list("order", "call_id"))
    others = Call.objects.filter(pk__in=uuids({call_id for _, call_id in asked}))
    began = dict(others.filter(is_rehearsal=False).values_list("pk", "started_at"))
    by_order: dict[int, list[tuple[datetime, UUID]]] = defaultdict(list)
    for order, call_id in asked:
        by_order[order] += [(began[pk], pk) for pk in uuids([call_id]) if pk in began]
    ours = {call.pk for call in calls}
    return {
        (first, second)
        for about_it in map(sorted, by_order.values())
        for (then, first), (again, second) in pairwise(about_it)
        if again - then <= REPEAT_WITHIN and ours & {first, second}
    }


def _about_an_open_case(calls: list[Call]) -> set[UUID]:
    """Those that asked about an order while staff had a case on it."""
    cases = Case.objects.filter(order=OuterRef("order"), created_at__lte=OuterRef("at"))
    were_open = cases.filter(Q(state=Case.State.OPEN) | Q(closed_at__gt=OuterRef("at")))
    return set(uuids(_enquiries(calls).filter(Exists(were_open)).values_list("call_id", flat=True)))
