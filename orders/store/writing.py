"""The one way that orders are written, whether they come from a file, a webhook or the demo."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from itertools import groupby, islice
from operator import attrgetter

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from pydantic import TypeAdapter

from orders import numbers
from orders.models import (
    Customer,
    EarlyUpdate,
    Line,
    Order,
    Refund,
    Shipment,
    Shop,
    Source,
    Status,
    StatusChange,
)
from orders.privacy.erasures import without_erased
from orders.signals import demo_retired
from orders.store.database import analyse, insert, locked, update, yield_to_writers
from orders.store.merging import add_parcels, merge, status_of
from orders.store.reading import Stored, load
from orders.store.records import ORDER_FIELDS, LineRecord, OrderRecord, RefundRecord, ShipmentRecord

# On SQLite, a call that has something to write waits for the batch in hand.
BATCH = 250
_ANALYSED_AT = (8, 64)  # batches

_COLUMNS = (*ORDER_FIELDS, "shop_id", "source_id", "key", "core", "as_of")
_EMAIL = ORDER_FIELDS.index("email")
_values = attrgetter(*ORDER_FIELDS)
_parcels_json = TypeAdapter(tuple[ShipmentRecord, ...])


def save_orders(
    shop: Shop,
    records: Iterable[OrderRecord],
    *,
    source: Source | None = None,
    as_of: datetime | None = None,
) -> Counter[str]:
    """Add or update orders, in short transactions. Safe to repeat.

    `as_of` is when the records were true, and dates those with no `updated_at`. Counts them as
    `created`, `updated`, `unchanged`, `older` (than ours), `erased` or `early` (before the order).
    """
    as_of = as_of or timezone.now()
    counts: Counter[str] = Counter()
    records = iter(records)
    batches = iter(lambda: list(islice(records, BATCH)), [])
    for place, batch in enumerate(yield_to_writers(batches)):
        if place in _ANALYSED_AT:
            analyse(Order, Line, Shipment, Refund, Customer)
        with locked("orders"):
            counts += _Batch(shop, source, as_of).save(batch)
    if source:
        is_behind = Q(fresh_at=None) | Q(fresh_at__lt=as_of)
        Source.objects.filter(is_behind, pk=source.pk).update(fresh_at=as_of)
    if counts["created"] and not shop.is_demo:
        retire_demo()
    return counts


@transaction.atomic
def retire_demo() -> None:
    """Delete the demo shop, if there is one, and the customers that only it had."""
    if demo := Shop.objects.filter(is_demo=True).first():
        customers = list(Customer.objects.filter(orders__shop=demo).values_list("pk", flat=True))
        demo.delete()
        Customer.objects.filter(pk__in=customers, orders=None).delete()
        demo_retired.send(Shop)


def _cells(part: tuple[object, ...]) -> tuple[object, ...]:
    if isinstance(part, ShipmentRecord):
        items = [item._asdict() for item in part.contents]
        return (*part[:-2], json.dumps(items) if items else "[]", part.pickup_point)
    return part


class _Batch:
    def __init__(self, shop: Shop, source: Source | None, as_of: datetime) -> None:
        self.shop, self.source, self.as_of = shop, source, as_of
        self.source_id = source.pk if source else None
        self.orders = Order.objects.filter(shop=shop)
        self.counts: Counter[str] = Counter()

    def save(self, records: list[OrderRecord]) -> Counter[str]:
        kept = without_erased(self.shop, records)
        self.counts["erased"] = len(records) - len(kept)
        keys = [numbers.key(record.number) for record in kept]
        before = {each.key: each for each in load(self.orders.filter(key__in=keys))}
        after: dict[str, Stored] = {}
        for key, record in zip(keys, kept, strict=True):
            if known := after.get(key) or before.get(key):
                after[key] = self._updated(known, record)
            elif record.parcels_only:
                parcels = _parcels_json.dump_python(record.shipments, mode="json")
                EarlyUpdate.objects.get_or_create(shop=self.shop, key=key, record=parcels)
                self.counts["early"] += 1
            else:
                record = replace(record, status=status_of(record))
                after[key] = Stored(0, key, self.source_id, self.as_of, record)
                self.counts["created"] += 1
        for early in EarlyUpdate.objects.filter(shop=self.shop, key__in=after):
            record = add_parcels(
                after[early.key].record, _parcels_json.validate_python(early.record)
            )
            record.status = status_of(record)
            after[early.key] = after[early.key]._replace(record=record)
            early.delete()
        self._write(before, after)
        return self.counts

    def _updated(self, known: Stored, news: OrderRecord) -> Stored:
        ours = known.record
        is_older = not news.parcels_only and self._is_older(news, known)
        if news.parcels_only:
            record = add_parcels(ours, news.shipments)
        else:
            record = merge(news, ours) if is_older else merge(ours, news)
        record.status = status_of(record)
        self.counts["older" if is_older else "unchanged" if record == ours else "updated"] += 1
        if is_older:
            return known._replace(record=record)
        # A parcel's news must not date the rest: an order with no time of its own goes by `as_of`.
        as_of = known.as_of if news.parcels_only else max(known.as_of, self.as_of)
        return known._replace(record=record, source_id=self.source_id, as_of=as_of)

    def _is_older(self, news: OrderRecord, known: Stored) -> bool:
        theirs, ours = news.updated_at or self.as_of, known.record.updated_at or known.as_of
        if theirs == ours and news.status and self.source and self.source.kind != Source.Kind.FILE:
            # Shops send several webhooks within a second, and they arrive in any order.
            return Status.values.index(news.status) < Status.values.index(known.record.status)
        return theirs < ours

    def _write(self, before: dict[str, Stored], after: dict[str, Stored]) -> None:
        new = [each for key, each in after.items() if key not in before]
        old = [each for key, each in after.items() if key in before and each != before[key]]
        changed = [each for each in old if each.record != before[each.key].record]
        self._write_customers([each.record for each in new + changed])
        insert(Order, _COLUMNS, [self._row(each) for each in new])
        update(Order, _COLUMNS, [(*self._row(each), each.pk) for each in changed])
        confirmed = [each for each in old if each.record == before[each.key].record]
        for (source_id, as_of), group in groupby(confirmed, attrgetter("source_id", "as_of")):
            same = Order.objects.filter(pk__in=[each.pk for each in group])
            same.update(source=source_id, as_of=as_of)

        ids = dict(self.orders.filter(key__in=[each.key for each in new]).values_list("key", "pk"))
        nothing = OrderRecord("")
        moves = [(ids[each.key], nothing, each.record) for each in new]
        moves += [(each.pk, before[each.key].record, each.record) for each in changed]
        for model, name, columns in (
            (Line, "lines", LineRecord._fields),
            (Shipment, "shipments", ShipmentRecord._fields),
            (Refund, "refunds", RefundRecord._fields),
        ):
            parts = attrgetter(name)
            differing = [(pk, was, now) for pk, was, now in moves if parts(was) != parts(now)]
            if outdated := [pk for pk, was, _now in differing if parts(was)]:
                model.objects.filter(order__in=outdated).delete()
            rows = [(pk, *_cells(part)) for pk, _was, now in differing for part in parts(now)]
            insert(model, ("order_id", *columns), rows)
        history = [
            (pk, now.status, now.updated_at or self.as_of)
            for pk, was, now in moves
            if was.status != now.status
        ]
        insert(StatusChange, ("order_id", "status", "at"), history)

    def _write_customers(self, records: list[OrderRecord]) -> None:
        names = {record.email: record.name for record in records if record.email}
        for email in Customer.objects.filter(email__in=names).values_list("email", flat=True):
            del names[email]
        insert(Customer, ("email", "name"), list(names.items()))

    def _row(self, stored: Stored) -> list[object]:
        record = stored.record
        core = numbers.core(record.number)
        row = [*_values(record), self.shop.pk, stored.source_id, stored.key, core, stored.as_of]
        row[_EMAIL] = record.email or None
        return row
