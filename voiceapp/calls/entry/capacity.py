"""Whether there is room for a call: in the whole installation, and in its address's share.

Everything is counted in the database, so the limits hold across servers.
"""

import functools
from datetime import timedelta

from django.conf import settings
from django.core.cache import cache
from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from tools.addresses import shares_of
from voiceapp.calls.live.dead_calls import LEASE
from voiceapp.calls.models import Agent, Call, Refusal
from voiceapp.providers.catalogue import provider_named

Cause = Refusal.Cause


class NoRoom(Exception):
    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


def lock() -> None:
    """One admission at a time, until the transaction ends. Any fixed row will serve."""
    Agent.objects.select_for_update(no_key=True).values("pk").earliest("pk")


def check_rate(address: str) -> None:
    minute_ago = timezone.now() - timedelta(minutes=1)
    recent = Call.objects.filter(address=address, started_at__gt=minute_ago)
    if address and recent.count() >= shares_of(address) * settings.CALLS_PER_MINUTE_PER_IP:
        raise NoRoom(Cause.ADDRESS_RATE)


def provider_for_new_call(providers: list[str], address: str) -> str:
    live = _holding_lines()
    share = shares_of(address) * settings.MAX_CALLS_PER_IP
    if address and live.filter(address=address).count() >= share:
        raise NoRoom(Cause.ADDRESS_LINES)
    if live.count() >= settings.MAX_CALLS:
        raise NoRoom(Cause.LINES)
    return provider_with_room(providers, address)


def provider_with_room(providers: list[str], address: str) -> str:
    """The first that has a line and, if it is paid, minutes left for this address."""
    held = dict(_holding_lines().values_list("provider").annotate(Count("pk")))
    cause, spent_here = Cause.PROVIDER, functools.cache(lambda: spent_minutes(address))
    for name in providers:
        can = provider_named(name).capabilities()
        if can.paid and (spent := spent_here()):
            cause = spent
        elif held.get(name, 0) >= can.max_calls:
            cause = Cause.PROVIDER
        else:
            return name
    raise NoRoom(cause)


def spent_minutes(address: str) -> Cause | None:
    """Which allowance of paid minutes is spent, if any. Live calls count up to their heartbeat."""
    whole = settings.PAID_MINUTES_PER_DAY
    share = shares_of(address) * settings.PAID_MINUTES_PER_DAY_PER_IP
    if (cache.get_or_set("paid_minutes", _paid_minutes_today, 5) or 0) >= whole:
        return Cause.MINUTES
    if address and share < whole and _paid_minutes_today(address=address) >= share:
        return Cause.ADDRESS_MINUTES
    return None


def _holding_lines() -> QuerySet[Call]:
    """A call with a stale heartbeat is probably dead, though it is closed only once we are sure."""
    return Call.objects.filter(state__in=Call.LIVE, seen_at__gte=LEASE.stale_before())


def _paid_minutes_today(**filters: str) -> float:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    today = Call.objects.filter(started_at__gte=midnight, **filters)
    return today.aggregate(total=Sum("paid_seconds", default=0))["total"] / 60
