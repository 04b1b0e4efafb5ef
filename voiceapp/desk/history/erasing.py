"""Erasing calls: those past the retention period, or any others."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from orders.models import Case, Enquiry
from tools.models import ToolRun
from voiceapp.calls.live import control
from voiceapp.calls.models import Call
from voiceapp.desk.reports import closings, counting

BATCH = 200  # calls per transaction, so that live calls never wait long to write


def erase_expired_calls() -> None:
    """A call that an open case needs is kept until that is closed."""
    if not settings.RETENTION_DAYS:
        return
    cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    needed = calls_needed_by(Case.objects.filter(state=Case.State.OPEN))
    erase_calls(Call.objects.filter(started_at__lt=cutoff).exclude(pk__in=needed))
    # Runs outside any call, such as trials in the admin.
    old_runs = ToolRun.objects.filter(state__in=ToolRun.State.values, started_at__lt=cutoff)
    old_runs.exclude(call_id__in=needed).delete()


def calls_needed_by(cases: QuerySet[Case]) -> list[str]:
    needing = cases.filter(kind__in=Case.NEEDING_THEIR_CALL).exclude(call_id="")
    return list(needing.values_list("call_id", flat=True))


def keep_figures() -> None:
    """Count whatever the reports have not yet, before any of it is erased."""
    counting.count_ended_calls(wait_for_tools=False)
    closings.note(Case.objects.all())


def erase_calls(calls: QuerySet[Call]) -> None:
    """Each goes with all that it left but the cases that stand alone. A live one is cut off."""
    if ids := list(calls.values_list("pk", flat=True)):
        keep_figures()
    for start in range(0, len(ids), BATCH):
        batch = Call.objects.filter(pk__in=ids[start : start + BATCH])
        for call in batch:
            call.recording.delete(save=False)
            if call.state in Call.LIVE:
                control.hang_up(call.pk)
        with transaction.atomic():
            # Locked, so that a live call adds no row between the deleting of its rows and its own.
            locked = list(batch.select_for_update().order_by("pk").values_list("pk", flat=True))
            ToolRun.objects.filter(call_id__in=locked).delete()
            as_text = [str(call.pk) for call in batch]
            Enquiry.objects.filter(call_id__in=as_text).delete()
            Case.objects.filter(call_id__in=as_text, kind__in=Case.NEEDING_THEIR_CALL).delete()
            batch.delete()
