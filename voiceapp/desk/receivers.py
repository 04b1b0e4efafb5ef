"""The desk's signal receivers."""

from typing import Any

from django.contrib.auth.models import Group, User
from django.contrib.auth.signals import user_logged_out
from django.db import transaction
from django.db.models.signals import m2m_changed, post_delete, post_save, pre_delete
from django.dispatch import receiver

from orders.models import Case
from orders.signals import case_changed
from tools.signals import sweeping
from voiceapp.calls.live import control
from voiceapp.calls.models import Call
from voiceapp.desk import inbox, roles
from voiceapp.desk.history import erasing, search
from voiceapp.desk.live import availability
from voiceapp.desk.reports import closings, counting
from voiceapp.runtime.publishing import publish


def create_groups(using: str, **_: Any) -> None:
    for name in roles.GROUPS.values():
        Group.objects.using(using).get_or_create(name=name)


@receiver(sweeping)
def sweep(**_: Any) -> None:
    availability.requeue_stranded_callers()
    inbox.collect_unknown_outcomes()
    counting.count_ended_calls()
    closings.note(Case.objects.all())
    erasing.erase_expired_calls()
    search.index_all()


@receiver(post_save, sender=Case)
def note_closing(instance: Case, created: bool, **_: Any) -> None:
    if not created:
        closings.note(Case.objects.filter(pk=instance.pk))


@receiver([post_save, post_delete], sender=User)
@receiver(m2m_changed, sender=User.groups.through)
@receiver(user_logged_out)
def check_sockets(**_: Any) -> None:
    """Someone may have lost their access: open sockets check now, not at the next heartbeat."""
    transaction.on_commit(lambda: publish(control.BOARD, {"type": "desk.changed"}))


@receiver(case_changed)
def refresh_inboxes(**_: Any) -> None:
    publish(control.BOARD, {"type": "cases.changed"})


@receiver(user_logged_out)
def stop_taking_calls(user: User | None, **_: Any) -> None:
    if user:
        availability.set_available(user, False)


@receiver(pre_delete, sender=User)
def requeue_their_caller(instance: User, **_: Any) -> None:
    """Once the account has gone, nothing says whose call it was."""
    for call in Call.objects.filter(state=Call.State.OPERATOR, operator=instance):
        control.requeue(call.pk, instance)
