"""Erasing calls past the retention period, and exporting or erasing one customer's data."""

import json
import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from orders.models import Order
from orders.privacy import customers as orders_privacy
from tools.models import ToolRun
from voiceapp.calls.live import control
from voiceapp.calls.models import Call, Entry
from voiceapp.desk import phones
from voiceapp.desk.history import timeline
from voiceapp.desk.live.callers import callers_of
from voiceapp.desk.models import Task
from voiceapp.desk.reports import figures

BATCH = 200  # calls per transaction, so that live calls never wait long to write


def erase_expired_calls() -> None:
    """A call with an open task is kept until that is closed."""
    if not settings.RETENTION_DAYS:
        return
    cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    cutoff = min(cutoff, figures.midnight(figures.first_unfinished_day()))  # not yet counted
    with_open_tasks = Task.objects.filter(state=Task.State.OPEN).values("call")
    erase_calls(Call.objects.filter(started_at__lt=cutoff).exclude(pk__in=with_open_tasks))
    # Runs outside any call, such as trials in the admin.
    old_runs = ToolRun.objects.filter(state__in=ToolRun.State.values, started_at__lt=cutoff)
    old_runs.exclude(call_id__in=with_open_tasks).delete()


def erase_calls(calls: QuerySet[Call]) -> int:
    """Each goes with its timeline, tool runs, tasks and recording. A live one is cut off."""
    ids = list(calls.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        batch = Call.objects.filter(pk__in=ids[start : start + BATCH])
        for call in batch:
            call.recording.delete(save=False)
            if call.state in Call.LIVE:
                control.hang_up(call.pk)
        with transaction.atomic():
            ToolRun.objects.filter(call_id__in=batch.values("pk")).delete()
            batch.delete()
    return len(ids)


@dataclass(frozen=True)
class Person:
    """A customer, known by an email address or else only by a phone number."""

    email: str = ""
    phone: str = ""

    def orders(self) -> QuerySet[Order]:
        return Order.objects.filter(customer__email=self.email)

    def calls(self) -> QuerySet[Call]:
        """Those made signed in, about their orders, or from or for their phone."""
        theirs = Q(pk__in=[])
        if self.email:
            theirs = Q(email=self.email) | Q(pk__in=orders_privacy.calls_of_customer(self.email))
        for number in self._numbers():
            ending = phones.ending(number)
            from_it = Call.objects.filter(channel=Call.Channel.PHONE, address__endswith=ending)
            for_it = Task.objects.filter(phone__endswith=ending)
            alike = [*from_it.values_list("pk", "address"), *for_it.values_list("call", "phone")]
            theirs |= Q(pk__in=[id for id, other in alike if phones.same(number, other)])
        return Call.objects.filter(theirs)

    def calls_to_erase(self) -> QuerySet[Call]:
        """Theirs, and any other that holds their email address."""
        mentioning = _calls_mentioning(self.email) if self.email else set()
        return self.calls() | Call.objects.filter(pk__in=mentioning)

    def own_calls(self) -> list[Call]:
        """The calls that may be exported: not a call about somebody else's account or orders."""
        calls = list(self.calls().order_by("started_at"))
        return [
            caller.call
            for caller in callers_of(calls)
            if caller.call.email in ("", self.email) and all(map(self._owns, caller.orders))
        ]

    def export(self) -> dict[str, Any]:
        shop = orders_privacy.export_customer(self.email) if self.email else {}
        calls = [_exported(call) for call in self.own_calls()]
        return {"customer": self.email or self.phone, **shop, "calls": calls}

    def erase(self) -> tuple[int, int]:
        """Gives the numbers of calls and of orders. The calls go first: the orders lead to them."""
        return erase_calls(self.calls_to_erase()), orders_privacy.erase_customer(self.email)

    def _numbers(self) -> set[str]:
        numbers = {self.phone, *self.orders().values_list("phone", flat=True)}
        return set(filter(phones.ending, numbers))

    def _owns(self, order: Order) -> bool:
        return order.email == self.email if self.email else phones.same(order.phone, self.phone)


def _calls_mentioning(email: str) -> set[UUID]:
    """Read from the timelines: the search index drops the dots that tell two addresses apart."""
    whole = re.compile(rf"(?<![\w.+-])(?<!\w'){re.escape(email)}(?![\w-]|\.\w)", re.IGNORECASE)
    said = Entry.objects.filter(text__icontains=email).values_list("call", "text")
    runs = ToolRun.objects.filter(Q(arguments__icontains=email) | Q(output__icontains=email))
    # In JSON, a line break before the address would look like one more letter of it.
    used = [
        (id, re.sub(r"\\[nrt]", " ", json.dumps(data, ensure_ascii=False)))
        for id, *data in runs.values_list("call_id", "arguments", "output")
    ]
    return {id for id, text in [*said, *used] if whole.search(text)}


def _exported(call: Call) -> dict[str, Any]:
    rows = timeline.rows_of(call)
    return {
        **_fields(call, "id", "started_at", "ended_at", "language", "address", "outcome"),
        "line": call.channel,
        "recorded": bool(call.recording),
        "transcript": [
            _fields(each, "at", "kind", "text")
            for each in rows
            if isinstance(each, Entry) and each.text
        ],
        "tool_runs": [
            _fields(each, "started_at", "name", "arguments", "output")
            for each in rows
            if isinstance(each, ToolRun)
        ],
        "callbacks": list(call.tasks.exclude(phone="").values("created_at", "phone", "state")),
    }


def _fields(row: object, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
