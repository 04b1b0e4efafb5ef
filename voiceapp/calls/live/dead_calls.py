"""Closing the calls of a process that has died."""

from django.db.models import F, QuerySet

from tools.concurrency.leases import Lease
from voiceapp.calls.live import control
from voiceapp.calls.models import Call

LEASE = Lease("seen_at", beat_s=5)


def close_lapsed() -> None:
    _close(LEASE.lapsed(Call.objects.filter(state__in=Call.LIVE)))


def close_those_of_the_last_server() -> None:
    """For the only server, as it starts. A terminal call has a process of its own."""
    _close(Call.objects.filter(state__in=Call.LIVE).exclude(channel=Call.Channel.TERMINAL))


def _close(dead: QuerySet[Call]) -> None:
    for call_id in dead.values_list("pk", flat=True):
        dead.filter(pk=call_id).update(
            state=Call.State.ENDED,
            outcome=Call.Outcome.FAILED,
            end_reason="server_lost",
            failure="The server that ran this call stopped.",
            ended_at=F("seen_at"),
        )
        control.announce(call_id)
