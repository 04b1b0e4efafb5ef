"""The reports' spreadsheets, as rows. Their headings and codes are the same in every language."""

from collections.abc import Iterator
from datetime import date

from django.utils import timezone

from orders.store.exporting import as_cell
from voiceapp.calls.models import Call
from voiceapp.desk.history.timeline import topics_of
from voiceapp.desk.live.callers import Caller, callers_of
from voiceapp.desk.reports import figures

BATCH = 500
# Programs may read a column by its place, so a new one goes at the end.
DAY_COLUMNS = (
    *("resolved", "answered", "transferred", "callback", "abandoned", "failed"),
    *("wait_p50_ms", "wait_p95_ms", "longest_silence_ms", "unanswered"),
    *("tool_runs", "tool_failures", "cost_usd", "with_staff", "unresolved", "repeat_calls"),
    *("rated_good", "rated_bad"),
)
CALL_COLUMNS = (
    *("id", "started_at", "seconds", "channel", "language", "provider", "reason", "outcome"),
    *("revision", "repeat", "cost_usd", "caller", "orders", "operator", "request", "rating"),
)

Row = list[object]


def a_row_a_day(first: date, last: date) -> Iterator[Row]:
    yield ["date", "calls", *DAY_COLUMNS]
    for day, each in figures.by_day(first, last).items():
        cells = {outcome: each.outcomes[outcome] for outcome in Call.Outcome.values} | {
            "wait_p50_ms": each.wait_p50_ms,
            "wait_p95_ms": each.wait_p95_ms,
            "longest_silence_ms": each.longest_silence_ms,
            "unanswered": each.unanswered,
            "tool_runs": each.runs,
            "tool_failures": each.failures,
            "cost_usd": f"{each.cost:.4f}",
            "repeat_calls": each.repeat_calls,
            "rated_good": each.ratings["good"],
            "rated_bad": each.ratings["bad"],
        }
        yield [day, each.calls, *(cells[column] for column in DAY_COLUMNS)]


def a_row_a_call(first: date, last: date) -> Iterator[Row]:
    yield list(CALL_COLUMNS)
    counted = Call.objects.filter(counted_on__range=(first, last)).order_by("started_at")
    ids = list(counted.values_list("pk", flat=True))
    in_order = Call.objects.select_related("operator").order_by("started_at")
    for start in range(0, len(ids), BATCH):
        calls = list(in_order.filter(pk__in=ids[start : start + BATCH]))
        topics = topics_of(calls)
        for caller in callers_of(calls):
            yield _row(caller, topics.get(caller.call.pk, ""))


def _row(caller: Caller, request: str) -> Row:
    call = caller.call
    seconds = round((call.ended_at - call.started_at).total_seconds()) if call.ended_at else None
    orders = " ".join(order.number for order in caller.orders)
    operator = call.operator.get_username() if call.operator else ""
    return [
        call.pk,
        timezone.localtime(call.started_at).isoformat(timespec="seconds"),
        seconds,
        *map(as_cell, (call.channel, call.language, call.provider, call.reason, call.outcome)),
        call.revision,
        int(call.is_repeat),
        f"{call.cost:.4f}",
        *map(as_cell, (caller.identified_as, orders, operator, request)),
        "" if call.rating is None else figures.RATINGS[call.rating],
    ]
