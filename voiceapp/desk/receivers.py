"""The desk's signal receivers."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import Group, User
from django.contrib.auth.signals import user_logged_out
from django.core.cache import cache
from django.db import transaction
from django.db.models import Model
from django.db.models.signals import m2m_changed, post_delete, post_save, pre_delete
from django.dispatch import receiver

from orders.models import Case, CaseEvent
from orders.signals import case_changed, details_changed
from tools.signals import sweeping
from voiceapp.calls.live import control
from voiceapp.calls.models import Call
from voiceapp.desk import alerts, inbox, roles, text_index
from voiceapp.desk.history import erasing, search
from voiceapp.desk.live import availability
from voiceapp.desk.privacy import index
from voiceapp.desk.reports import closings, counting
from voiceapp.desk.teaching import topics
from voiceapp.mail.customers import new_cases
from voiceapp.runtime.publishing import publish

PURGE_EVERY_S = 3600  # it rewrites the whole of an index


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
    index.update()
    topics.collect_all()
    if cache.add("text_index_purged", True, PURGE_EVERY_S):
        text_index.purge_deleted()


@receiver(details_changed)
def outdate_keys(sender: type[Model], ids: Iterable[int], **_: Any) -> None:
    index.mark_stale(sender, ids)


@receiver(post_save, sender=Case)
@receiver(post_save, sender=CaseEvent)
def outdate_a_cases_keys(instance: Case | CaseEvent, **_: Any) -> None:
    index.mark_stale(Case, [instance.pk if isinstance(instance, Case) else instance.case_id])


@receiver(sweeping)
def send_alerts(**_: Any) -> None:
    alerts.tell_of_urgent(new_cases())  # a process may have died just after filing one
    alerts.tell_of_overdue()


@receiver(case_changed)
def alert_if_urgent(case: Case, **_: Any) -> None:
    alerts.tell_of_urgent(Case.objects.filter(pk=case.pk))


@receiver(post_delete, sender=Case)
def unlist(instance: Case, **_: Any) -> None:
    alerts.unlist(instance)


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
