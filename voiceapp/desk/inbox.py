"""The cases that wait for staff, and filing those that only the desk knows of."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from orders.cases.filing import file_case
from orders.cases.handling import WRITTEN, undoable
from orders.emails import mailbox
from orders.models import Case, CaseEvent, Order
from tools.models import ToolRun
from voiceapp.calls.live import control
from voiceapp.calls.models import Call

UNDO_OFFERED_FOR = timedelta(minutes=2)


def open_cases() -> QuerySet[Case]:
    """The urgent ones first, then the overdue, then those that have waited longest."""
    is_overdue = models.Case(models.When(due_at__lt=timezone.now(), then=1), default=0)
    cases = Case.objects.filter(state=Case.State.OPEN)
    return cases.order_by("-urgent", is_overdue.desc(), "created_at", "pk")


def closed_cases() -> QuerySet[Case]:
    return Case.objects.exclude(state=Case.State.OPEN).order_by("-closed_at", "-pk")


def other_cases(case: Case) -> QuerySet[Case]:
    """The same customer's: by their orders, or with no order by the contact that they gave."""
    others = Case.objects.exclude(pk=case.pk).select_related("order")
    if not case.order:
        return others.filter(contact=case.contact) if case.contact else others.none()
    if case.order.customer_id and mailbox(case.order.email):
        return others.filter(order__in=Order.objects.filter(customer=case.order.customer))
    return others.filter(order=case.order)


def change_to_undo(user: User) -> CaseEvent | None:
    """What they have just done, while it can be taken back."""
    latest = CaseEvent.objects.filter(by=user).exclude(kind__in=WRITTEN).last()
    is_recent = latest and timezone.now() - latest.at < UNDO_OFFERED_FOR
    return latest if latest and is_recent and latest == undoable(latest.case) else None


@transaction.atomic
def file_callback(call: Call, phone: str, **about: Any) -> Case:
    """A call has one open callback: asking again corrects its number."""
    case = file_case(Case.Kind.CALLBACK, contact=phone, **_from(call), **about)
    Call.objects.filter(pk=call.pk).update(outcome=Call.Outcome.CALLBACK)
    control.announce(call.pk)
    return case


def collect_unknown_outcomes() -> None:
    kind = Case.Kind.OUTCOME_UNKNOWN
    in_a_call = Exists(Call.objects.filter(pk=OuterRef("call_id")))
    filed = set(Case.objects.filter(kind=kind).values_list("run_id", flat=True))
    for run in ToolRun.objects.filter(in_a_call, state=ToolRun.State.UNKNOWN):
        if str(run.pk) not in filed:
            _file_unknown_outcome(run)


@transaction.atomic
def _file_unknown_outcome(run: ToolRun) -> None:
    if call := Call.objects.filter(pk=run.call_id).first():  # unless it has just been erased
        kind = Case.Kind.OUTCOME_UNKNOWN
        case = file_case(kind, detail=run.name, run_id=str(run.pk), **_from(call))
        Case.objects.filter(pk=case.pk).update(created_at=run.started_at)


def _from(call: Call) -> dict[str, Any]:
    return {"call_id": str(call.pk), "identity_confirmed": bool(call.email)}


def uuids(ids: Iterable[str]) -> list[UUID]:
    """Those of cases' call or run ids that can be a row's: a case may have none, or any text."""
    found = []
    for id in ids:
        with suppress(ValueError):
            found.append(UUID(id))
    return found
