"""Reading orders back from the database as records."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet

from orders.models import Line, Order, Refund, Shipment
from orders.store.records import (
    ORDER_FIELDS,
    ContentRecord,
    LineRecord,
    OrderRecord,
    RefundRecord,
    ShipmentRecord,
)

_PAGE = 500
_VALUES = ["customer" if name == "email" else name for name in ORDER_FIELDS]


class Stored(NamedTuple):
    pk: int
    key: str
    source_id: int | None
    as_of: datetime
    record: OrderRecord
    former: tuple[str, ...] = ()  # see `orders.store.changes`


def load(orders: QuerySet[Order]) -> list[Stored]:
    """A few hundred orders at most, in four queries."""
    rows = list(orders.values_list("pk", "key", "source", "as_of", "former", *_VALUES))
    ids = [row[0] for row in rows]
    lines, parcels = _parts(Line, LineRecord, ids), _parts(Shipment, ShipmentRecord, ids)
    refunds = _parts(Refund, RefundRecord, ids)
    found = []
    for pk, key, source_id, as_of, former, *values in rows:
        record = OrderRecord(*values)
        record.email = record.email or ""
        record.lines, record.refunds = tuple(lines[pk]), tuple(refunds[pk])
        record.shipments = tuple(map(_with_typed_contents, parcels[pk]))
        found.append(Stored(pk, key, source_id, as_of, record, tuple(former or ())))
    return found


def records_of(orders: QuerySet[Order]) -> Iterator[OrderRecord]:
    return (stored.record for stored in all_of(orders))


def all_of(orders: QuerySet[Order]) -> Iterator[Stored]:
    """Any number of orders, a page at a time."""
    last = 0
    while page := load(orders.filter(pk__gt=last).order_by("pk")[:_PAGE]):
        yield from page
        last = page[-1].pk


def _parts(
    model: type[Line | Shipment | Refund], record: Any, ids: list[int]
) -> dict[int, list[Any]]:
    parts = defaultdict(list)
    for pk, *values in model.objects.filter(order__in=ids).values_list("order", *record._fields):
        parts[pk].append(record(*values))
    return parts


def _with_typed_contents(parcel: Any) -> ShipmentRecord:
    contents = tuple(ContentRecord(**item) for item in parcel.contents)
    return ShipmentRecord._make(parcel)._replace(contents=contents)
