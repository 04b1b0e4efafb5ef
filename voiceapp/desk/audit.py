from datetime import timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone

from voiceapp.desk.models import AuditEvent

Action = AuditEvent.Action
LOG_ONCE_WITHIN = timedelta(minutes=10)


def log(user: User, action: Action, call_id: UUID | str | None = None, detail: str = "") -> None:
    """Note what a member of staff did. `detail` must name no customer: it outlives erasure."""
    AuditEvent.objects.create(
        username=user.get_username(), action=action, call_id=call_id, detail=detail
    )


def log_once(user: User, action: Action, call_id: UUID) -> None:
    """Log an action that takes many requests, such as playing a recording, only once."""
    recent = AuditEvent.objects.filter(call_id=call_id, at__gt=timezone.now() - LOG_ONCE_WITHIN)
    if not recent.filter(username=user.get_username(), action=action).exists():
        log(user, action, call_id)
