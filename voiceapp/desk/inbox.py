"""Work that calls leave for staff: our own tasks, and the requests that `orders` keeps."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Value

from orders.cases.requests import change_request
from orders.models import OrderRequest
from tools.models import ToolRun
from voiceapp.calls.live import control
from voiceapp.calls.models import Call
from voiceapp.desk.models import Task

Item = Task | OrderRequest
State = Task.State

OPEN = Q(state=State.OPEN)
CLOSED = Q(state__in=[State.DONE, State.DECLINED])
SOURCES: dict[str, QuerySet[Any]] = {
    "task": Task.objects.select_related("owner", "run"),
    "request": OrderRequest.objects.select_related("owner", "order"),
}


@transaction.atomic
def file_callback(call: Call, phone: str) -> None:
    """A call has one open callback: asking again corrects its number."""
    call.tasks.update_or_create(
        kind=Task.Kind.CALLBACK, state=State.OPEN, defaults={"phone": phone}
    )
    Call.objects.filter(pk=call.pk).update(outcome=Call.Outcome.CALLBACK)
    control.announce(call.pk)


def collect_unknown_outcomes() -> None:
    in_a_call = Exists(Call.objects.filter(pk=OuterRef("call_id")))
    runs = ToolRun.objects.filter(in_a_call, state=ToolRun.State.UNKNOWN, task=None)
    tasks = (
        Task(kind=Task.Kind.UNKNOWN_OUTCOME, call_id=r.call_id, run=r, created_at=r.started_at)
        for r in runs
    )
    Task.objects.bulk_create(tasks, ignore_conflicts=True)


def listing(which: Q) -> QuerySet[Any]:
    """The `created_at`, `pk` and source of each such item, ready to be sorted and cut."""
    tasks, requests = (
        rows.filter(which).order_by().values_list("created_at", "pk", Value(source))
        for source, rows in SOURCES.items()
    )
    return tasks.union(requests, all=True)


def load(listed: list[tuple[Any, int, str]]) -> list[tuple[str, Item]]:
    ids = [pk for _, pk, _ in listed]
    found = {source: rows.in_bulk(ids) for source, rows in SOURCES.items()}
    return [(source, found[source][pk]) for _, pk, source in listed if pk in found[source]]


def change(item: Item, *, state: str, owner: User | None) -> None:
    if isinstance(item, OrderRequest):
        change_request(item, state=state, owner=owner)
    else:
        Task.objects.filter(pk=item.pk).update(state=state, owner=owner)
