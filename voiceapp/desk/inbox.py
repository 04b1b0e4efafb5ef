"""The cases that wait for staff, and filing those that only the desk knows of."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from orders.cases.filing import file_case
from orders.models import Case
from tools.models import ToolRun
from voiceapp.calls.live import control
from voiceapp.calls.models import Call


def open_cases() -> QuerySet[Case]:
    """The urgent ones first, then those that have waited longest."""
    return Case.objects.filter(state=Case.State.OPEN).order_by("-urgent", "created_at", "pk")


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
