from datetime import timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone

from voiceapp.desk.models import AuditEvent

Action = AuditEvent.Action
ONE_SITTING = timedelta(minutes=10)


def log(user: User, action: Action, call_id: UUID | str | None = None, detail: str = "") -> None:
    """Note what a member of staff did. `detail` must name no customer: it outlives erasure."""
    AuditEvent.objects.create(
        username=user.get_username(), action=action, call_id=call_id, detail=detail
    )


def log_once(user: User, action: Action, call_id: UUID) -> None:
    """For what takes many requests: a player fetches a recording piece by piece."""
    just_now = AuditEvent.objects.filter(call_id=call_id, at__gt=timezone.now() - ONE_SITTING)
    if not just_now.filter(username=user.get_username(), action=action).exists():
        log(user, action, call_id)
