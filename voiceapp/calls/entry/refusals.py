"""Counting refused calls, and what staff can do about each cause."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.core.cache import cache
from django.db.models import F, Max, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from voiceapp.calls.live import control
from voiceapp.calls.models import Refusal
from voiceapp.calls.record import metrics

Cause = Refusal.Cause

ANNOUNCE_EVERY_S = 5  # a flood of refusals must not keep every desk reloading
REMEDIES = {
    Cause.LINES: _("If the server can take more, raise VOICEAPP_MAX_CALLS."),
    Cause.PROVIDER: _(
        "Give the agent a fallback provider, or raise VOICEAPP_MAX_BUILTIN_CALLS or XAI_MAX_CALLS "
        "to what the server or the account can take."
    ),
    Cause.MINUTES: _(
        "Raise VOICEAPP_PAID_MINUTES_PER_DAY, or make the built-in engine the agent's fallback."
    ),
    Cause.ADDRESS_RATE: _(
        "If many customers share an address, raise VOICEAPP_CALLS_PER_MINUTE_PER_IP."
    ),
    Cause.ADDRESS_LINES: _("If many customers share an address, raise VOICEAPP_MAX_CALLS_PER_IP."),
    Cause.ADDRESS_MINUTES: _(
        "If many customers share an address, raise VOICEAPP_PAID_MINUTES_PER_DAY_PER_IP."
    ),
    Cause.ORIGIN: _("If the site is yours, add it to the agent's sites in the admin."),
    Cause.SIGNATURE: _(
        "Check TWILIO_AUTH_TOKEN, TWILIO_SHARED_KEY_SECRET and VOICEAPP_PUBLIC_URL."
    ),
    Cause.PROXY: _(
        "All its callers share one address's limits. If the proxy is yours, add it to "
        "VOICEAPP_TRUSTED_PROXIES, and have it send X-Forwarded-For."
    ),
    Cause.IDENTITY: _(
        "Check that your site signs with VOICEAPP_IDENTITY_KEY or keys/identity, and gives an "
        "email and an exp at most an hour ahead."
    ),
}


@dataclass(frozen=True)
class Total:
    cause: Cause
    count: int
    last_at: datetime

    @property
    def remedy(self) -> str:
        return str(REMEDIES[self.cause])


def count(cause: Cause) -> None:
    if cause == Cause.PROXY:
        metrics.unlisted_proxy_calls.inc()
    elif cause not in Refusal.LET_THROUGH:
        metrics.refused_calls.labels(cause.value).inc()
    row, _is_new = Refusal.objects.get_or_create(day=timezone.localdate(), cause=cause)
    Refusal.objects.filter(pk=row.pk).update(count=F("count") + 1, last_at=timezone.now())
    if cache.add(f"refusal_announced_{cause.value}", True, ANNOUNCE_EVERY_S):
        control.announce("")


def between(first: date, last: date) -> list[Total]:
    return _totals(Refusal.objects.filter(day__range=(first, last)))


def within(period: timedelta) -> list[Total]:
    """The causes that were met in the last `period`, each counted over the whole of its days."""
    since = timezone.now() - period
    return _totals(Refusal.objects.filter(day__gte=timezone.localdate(since), last_at__gt=since))


def _totals(rows: QuerySet[Refusal]) -> list[Total]:
    totals = rows.values_list("cause").annotate(total=Sum("count"), at=Max("last_at"))
    return [Total(Cause(cause), total, at) for cause, total, at in totals.order_by("-total")]
