"""Bringing an order up to date before a caller hears of it.

Only ever for an order that they have proved: the wait would show a stranger that it exists.
"""

import time
from collections.abc import Callable
from datetime import datetime, timedelta

from django.core.cache import cache
from django.db.models import Q
from django.utils import timezone

from orders import tasks
from orders.models import Connection, Order
from orders.models.order import ON_THE_WAY
from orders.sources.connectors import connection_of

FRESH_FOR = timedelta(minutes=1)
WAIT_S = 3.0
_POLL_S = 0.025
_CONNECTED_KEPT_S = 30


def fresh(order: Order) -> Order:
    """The order, reread on a worker if it may be stale. Failing that, it says how old it is."""
    now = timezone.now()
    if now - order.as_of < FRESH_FOR or order.shop_id not in _connected_shops():
        return order
    connection = connection_of(order.shop)
    if not (connection and connection.can_see(order.placed_at)):
        return order
    known_at = _known_at(order, connection)
    if now - known_at < FRESH_FOR:
        return order
    # One request serves every question for a while, so a shop that is down costs one wait.
    row = Order.objects.filter(pk=order.pk)
    is_due = Q(reread_asked_at=None) | Q(reread_asked_at__lt=now - FRESH_FOR)
    if row.filter(is_due).update(reread_asked_at=now, reread_ended_at=None):
        tasks.queue(tasks.reread_order, order.pk)
    asked_at = row.values_list("reread_asked_at", flat=True).get() or now
    left_s = WAIT_S - max(0, (timezone.now() - asked_at).total_seconds())
    wait_until(row.exclude(reread_ended_at=None).exists, left_s)
    order.refresh_from_db()
    order.unconfirmed_since = known_at if order.as_of < asked_at else None
    return order


def wait_until(has_happened: Callable[[], object], most_s: float) -> None:
    """For what a worker, which may be on another machine, writes to the database."""
    deadline = time.monotonic() + most_s
    while not has_happened() and time.monotonic() < deadline:
        time.sleep(_POLL_S)


def _known_at(order: Order, connection: Connection) -> datetime:
    """A poll would have brought a change to the order, but a carrier's scan may not be one."""
    is_polled = order.source_id == connection.pk and order.status not in ON_THE_WAY
    if is_polled and connection.synced_at:
        return max(order.as_of, connection.synced_at)
    return order.as_of


def _connected_shops() -> list[int]:
    """Kept for a moment, so that a shop with no connection pays no query for this."""
    shops = Connection.objects.values_list("shop", flat=True)
    return cache.get_or_set("orders.connected", lambda: list(shops), _CONNECTED_KEPT_S) or []
