"""Whether a caller can be put through: the opening hours, and who is at the desk."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from voiceapp.calls.live import control
from voiceapp.calls.models import Call
from voiceapp.desk.models import OpeningHours, Presence
from voiceapp.desk.roles import staff

# An open desk page has a heartbeat every few seconds. The slack covers moving between pages.
PRESENT_FOR = timedelta(seconds=20)


def is_open(at: datetime | None = None) -> bool:
    """With no hours set, the desk is open whenever somebody is at it."""
    local = timezone.localtime(at)
    week = OpeningHours.objects.all()
    return not week or any(hours.cover(local) for hours in week)


def available_operators() -> QuerySet[User]:
    """Those who take calls and have the desk open, whether or not they are on a call now."""
    return staff().filter(
        presence__available=True, presence__seen_at__gte=timezone.now() - PRESENT_FOR
    )


def is_available(user: User) -> bool:
    return Presence.objects.filter(user=user, available=True).exists()


def set_available(user: User, available: bool) -> None:
    Presence.objects.update_or_create(
        user=user, defaults={"available": available, "seen_at": timezone.now()}
    )


def record_heartbeat(user: User, *, on_call: bool) -> None:
    times = dict.fromkeys(["seen_at", "on_call_at"] if on_call else ["seen_at"], timezone.now())
    Presence.objects.update_or_create(user=user, defaults=times)


def requeue_stranded_callers() -> None:
    """A socket requeues its own call as it closes. This is for one whose server died."""
    gone = timezone.now() - PRESENT_FOR
    held = Call.objects.filter(state=Call.State.OPERATOR, operator__presence__on_call_at__lt=gone)
    for call in held.select_related("operator"):
        if call.operator:
            control.requeue(call.pk, call.operator)
