"""A case as JSON, for `export_cases` and for a customer's own data."""

from orders.models import Case, CaseEvent
from tools.registry import Json


def as_json(case: Case) -> Json:
    return {
        "id": str(case.uid),
        "call": case.call_id or None,
        "kind": case.kind,
        "shop": case.order.shop.slug if case.order else None,
        "order_number": case.order.number if case.order else None,
        "items": case.items,
        "words": case.words,
        "detail": case.detail,
        "name": case.name,
        "contact": case.contact,
        "urgent": case.urgent,
        "identity_confirmed": case.identity_confirmed,
        "state": case.state,
        "created_at": case.created_at.isoformat(),
        "closed_at": case.closed_at.isoformat() if case.closed_at else None,
        "due_at": case.due_at.isoformat() if case.due_at else None,
        "outcome": case.outcome,
        "history": [_event_as_json(event) for event in case.events.all()],
    }


def _event_as_json(event: CaseEvent) -> Json:
    return {
        "kind": event.kind,
        "at": event.at.isoformat(),
        "text": event.text,
        "changes": event.changes,
        "call": event.call_id or None,
        "contact": event.contact,
    }
