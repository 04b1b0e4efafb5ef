"""Who did what on a call, from the audit log."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from voiceapp.calls.models import Call, Entry
from voiceapp.calls.record.masked_record import Row
from voiceapp.desk.history.timeline import time_of
from voiceapp.desk.models import AuditEvent

Action, Kind = AuditEvent.Action, Entry.Kind
SHOWN = (Action.LISTEN, Action.TAKE_OVER, Action.HAND_BACK, Action.HANG_UP, Action.CORRECT)
WRITTEN_AFTER: dict[str, str] = {Kind.OPERATOR: Action.TAKE_OVER, Kind.HINT: Action.HINT}


def woven_into(rows: Sequence[Row], call: Call) -> list[Row]:
    """The rows, with a notice for each action. Staff's own words are given a name, as `by`."""
    events = list(AuditEvent.objects.filter(call_id=call.pk).order_by("at"))
    users = User.objects.filter(username__in={event.username for event in events})
    names = {user.username: user.get_full_name() for user in users}

    def name(event: AuditEvent) -> str:
        return names.get(event.username) or event.username

    for row in rows:
        if isinstance(row, Entry) and (action := WRITTEN_AFTER.get(row.kind)):
            before = [event for event in events if event.action == action and event.at <= row.at]
            row.by = name(before[-1]) if before else ""
    notices = [
        Entry(
            key=f"audit-{event.pk}",
            kind=Kind.NOTICE,
            at=event.at,
            text=f"{event.get_action_display()} · {name(event)}",
        )
        for event in events
        if event.action in SHOWN
    ]
    return sorted([*rows, *notices], key=time_of)
