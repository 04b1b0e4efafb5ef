"""What is read from a connected shop, and in which order.

A poll reads what has changed since the last. It then rereads a page of open orders, because a
deletion or a carrier's scan may change no date. The first poll starts two weeks back, so that the
orders that callers ask about come first. The backfill reads the older ones, between polls.
Each page is stored before its position is, so a worker that dies loses nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from django.db.models import Q
from django.utils import timezone

from orders.models import Connection
from orders.models.order import ON_THE_WAY, UNSENT
from orders.sources import upkeep
from orders.sources.base import Position, ShopError
from orders.sources.connectors import connector_for
from orders.sources.payloads import BadPayload, deleted, records_in
from orders.store.records import OrderRecord
from orders.store.writing import save_orders
from tools.registry import Json

T = TypeVar("T")

POLL_EVERY = timedelta(minutes=2)
RECENT = timedelta(days=14)
OVERLAP = timedelta(minutes=2)  # a shop may list a change a little after its date
MOST_UNREADABLE = 20
_BEGINNING = Position(datetime(2000, 1, 1, tzinfo=UTC))
# Both are within the 60 days that any Shopify app may see, so a missing order was deleted.
_RECHECKED_UNSENT, _RECHECKED_SENT = timedelta(days=55), timedelta(days=30)


class Poller:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.connector = connection, connector_for(connection)
        self.counts: Counter[str] = Counter()

    def run(self, everything: bool) -> Iterator[None]:
        """Yields after each page that more will follow, where it is safe to stop."""
        row, is_first = self.connection, self.connection.position is None
        was_checked = upkeep.is_due(row)
        shows_more = was_checked and upkeep.check(self.connector)
        if is_first or everything or shows_more:
            since = self.connector.client.shop_time - RECENT
            row.note(
                position=_stored(Position(since)),
                backfill_position=_stored(_BEGINNING),
                backfill_until=since,
            )
        was_loading = row.is_loading
        yield from self._poll()
        if not was_loading:
            self._recheck()
            if row.has_webhooks and not was_checked and self._has_news():
                upkeep.subscribe(self.connector)  # a webhook should have brought it
        while self._backfill():
            yield
            if row.synced_at and row.synced_at < timezone.now() - POLL_EVERY:
                yield from self._poll()

    def _poll(self) -> Iterator[None]:
        row = self.connection
        while True:
            asked_at = timezone.now()
            if not (following := self._read_page(row.position)):
                break
            row.note(position=_stored(following))
            yield
        since = self.connector.client.shop_time - (timezone.now() - asked_at) - OVERLAP
        row.note(position=_stored(Position(since)), synced_at=asked_at)

    def _backfill(self) -> bool:
        """Read a page of it, and say whether there is more."""
        row = self.connection
        if not (row.backfill_position and row.backfill_until):
            return False
        following = self._read_page(row.backfill_position)
        if following and following.since > row.backfill_until:
            following = None
        row.note(backfill_position=following and _stored(following))
        return following is not None

    def _recheck(self) -> None:
        """The next page of open orders, going round them all in turn."""
        row, now = self.connection, timezone.now()
        is_open = Q(status__in=UNSENT, placed_at__gt=now - _RECHECKED_UNSENT)
        is_open |= Q(status__in=ON_THE_WAY, placed_at__gt=now - _RECHECKED_SENT)
        orders = row.shop.orders.filter(is_open, source=row).exclude(external_id="").order_by("pk")

        def reread(size: int) -> tuple[dict[int, str], list[Json]]:
            following = orders.filter(pk__gt=row.rechecked_pk).values_list("pk", "external_id")
            ids = dict(following[:size] or orders.values_list("pk", "external_id")[:size])
            row.note(rechecked_pk=max(ids, default=0))  # first, so a page that fails stops no other
            return ids, self.connector.by_ids(list(ids.values())) if ids else []

        ids, found = self._in_a_size_that_works(reread)
        gone = set(ids.values()) - {str(order["id"]) for order in found}
        self._save(self._records(found) + deleted(row.shop, *gone), now)

    def _read_page(self, stored: Any) -> Position | None:
        position, now = Position(datetime.fromisoformat(stored[0]), stored[1]), timezone.now()
        page = self._in_a_size_that_works(lambda size: self.connector.changes(position, size))
        self._save(self._records(page.orders), now)
        return page.following

    def _in_a_size_that_works(self, read: Callable[[int], T]) -> T:
        row = self.connection
        while True:
            size = row.quirks.get("page_size", self.connector.page_size)
            try:
                return read(size)
            except ShopError as error:
                if not error.too_large or size == 1:
                    raise
                row.note(quirks=row.quirks | {"page_size": size // 2})

    def _records(self, orders: list[Json]) -> list[OrderRecord]:
        """An order that cannot be read is listed for the owner, and holds up no other."""
        row = self.connection
        ids = {str(order["id"]) for order in orders}
        unreadable = {key: why for key, why in row.unreadable.items() if key not in ids}
        try:
            records = records_in(orders, row.shop)
        except BadPayload:
            records = []
            for order in orders:
                try:
                    records += records_in(order, row.shop)
                except BadPayload as fault:
                    self.counts["unreadable"] += 1
                    unreadable[str(order["id"])] = fault.reason
        if unreadable != row.unreadable:
            row.note(unreadable=dict(list(unreadable.items())[-MOST_UNREADABLE:]))
        return records

    def _save(self, records: list[OrderRecord], as_of: datetime) -> None:
        if records:
            row = self.connection
            self.counts += save_orders(row.shop, records, source=row, as_of=as_of)

    def _has_news(self) -> bool:
        return bool(self.counts["created"] or self.counts["updated"])


def _stored(position: Position) -> list[str]:
    return [position.since.isoformat(), position.mark]
