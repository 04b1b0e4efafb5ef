"""What staff do to a case. Each step goes into its history, and the latest can be undone."""

from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from orders.models import Approval, Case, CaseEvent
from orders.signals import case_changed
from orders.store.database import locked
from tools.masking import without_written_cards
from tools.masking.values import storable

CHANGEABLE = ("state", "kind", "urgent", "owner", "due_at", "outcome")
LINKS = ("owner", "order")
WRITTEN = (CaseEvent.Kind.NOTE, CaseEvent.Kind.REPLY)  # these neither are undone nor stop an undo


class Outdated(Exception):
    """The case has changed since it was shown."""


def change_case(
    case: Case, *, by: User | None = None, revision: int | None = None, **values: Any
) -> None:
    """Set any of `CHANGEABLE`, or an order with whether it is the signed-in caller's own.

    With the `revision` that was shown, it may be `Outdated`.
    """
    with locked("cases"):
        case.refresh_from_db()
        for name in values.keys() & LINKS:
            values[name] = values[name] and values[name].pk
        if "outcome" in values:
            values["outcome"] = " ".join(_kept(values["outcome"]).split())
        if values.get("state") == Case.State.OPEN != case.state:
            values["outcome"] = ""  # or closing it again would tell what may have become untrue
        changes = _differences(case, values)
        if changes and revision not in (None, case.revision):
            raise Outdated
        _apply(case, changes, CaseEvent.Kind.CHANGE, by)


def undo(event: CaseEvent, by: User) -> None:
    """Take back a change. It is `Outdated` once a change or a call has followed it."""
    with locked("cases"):
        case = Case.objects.get(pk=event.case_id)
        if event != undoable(case):
            raise Outdated
        before = {
            name: Case._meta.get_field(name).to_python(old)  # type: ignore[union-attr]
            for name, (old, _new) in event.changes.items()
        }
        if before.get("state") == Case.State.OPEN:
            before.pop("outcome", None)  # it is kept for the next close, and not told until then
        if "owner" in before and not User.objects.filter(pk=before["owner"]).exists():
            before["owner"] = None
        _apply(case, _differences(case, before), CaseEvent.Kind.UNDO, by)


def undoable(case: Case) -> CaseEvent | None:
    """Its latest change, if a person made it: undoing would not take back what a shop has done."""
    latest = case.events.exclude(kind__in=WRITTEN).last()
    if not (latest and latest.kind == CaseEvent.Kind.CHANGE and latest.by_id):
        return None
    return None if latest.changes.keys() & {"kind", "order"} and has_fixed_kind(case) else latest


def has_fixed_kind(case: Case) -> bool:
    """Whether something acts on its kind: a run's record, the shop's webhook or an approval."""
    return (
        case.kind == Case.Kind.OUTCOME_UNKNOWN
        or case.sending == Case.Sending.PENDING
        or case.approvals.exclude(state=Approval.State.REFUSED).exists()
    )


def add_note(case: Case, text: str, by: User) -> None:
    """Once, though its form is sent twice."""
    note = {"kind": CaseEvent.Kind.NOTE, "text": _kept(text), "by": by}
    with locked("cases"):
        latest = case.events.exclude(kind=CaseEvent.Kind.REPLY).values("pk").reverse()[:1]
        if note["text"] and not case.events.filter(pk__in=latest, **note).exists():
            case.events.create(**note)
            announce(case)


def add_reply(case: Case, text: str, by: User, revision: int | None) -> CaseEvent | None:
    """None if its form has been sent before. It is `Outdated` if a colleague has just replied."""
    reply = {"kind": CaseEvent.Kind.REPLY, "text": _kept(text), "by": by}
    with locked("cases"):
        case.refresh_from_db()
        if revision != case.revision and case.events.filter(**reply).exists():
            return None
        if revision not in (None, case.revision):
            raise Outdated
        case.revision += 1
        case.save(update_fields=["revision"])
        announce(case)
        return case.events.create(**reply)


def announce(case: Case) -> None:
    transaction.on_commit(partial(case_changed.send_robust, Case, case=case))


def _differences(case: Case, values: dict[str, Any]) -> dict[str, list[Any]]:
    pairs = {name: [case.serializable_value(name), value] for name, value in values.items()}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _apply(case: Case, changes: dict[str, list[Any]], kind: str, by: User | None) -> None:
    if not changes:
        return
    for name, (_old, new) in changes.items():
        setattr(case, f"{name}_id" if name in LINKS else name, new)
    if "kind" in changes:
        first = case.first_kind or changes["kind"][0]
        case.first_kind = "" if first == case.kind else first
    if "state" in changes:
        case.closed_at = None if case.state == Case.State.OPEN else timezone.now()
    case.revision += 1
    case.save(update_fields=[*changes, "first_kind", "closed_at", "revision"])
    case.events.create(kind=kind, changes=changes, by=by)
    announce(case)


def _kept(text: str) -> str:
    return without_written_cards(storable(text)).strip()
