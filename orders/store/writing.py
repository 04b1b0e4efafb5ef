"""The one way that orders are written, whether they come from a file, a webhook or the demo."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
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
    Connection,
    Customer,
    EarlyUpdate,
    Line,
    Order,
    Refund,
    Shipment,
    Shop,
    Source,
    StatusChange,
)
from orders.privacy.erasures import without_erased
from orders.signals import demo_retired, demo_retiring, details_changed
from orders.store import left_out
from orders.store.authority import Authority, given_up, with_details
from orders.store.changes import remembered, replaced
from orders.store.database import analyse, insert, locked, update, yield_to_writers
from orders.store.excerpts import completed
from orders.store.matching import keys_among, namesakes
from orders.store.merging import add_parcels, add_refunds, merge, status_of
from orders.store.precedence import Standing, plausible, standing
from orders.store.reading import Stored, load
from orders.store.records import ORDER_FIELDS, LineRecord, OrderRecord, RefundRecord, ShipmentRecord

# On SQLite, a call that has something to write waits for the batch in hand.
BATCH = 250
_ANALYSED_AT = (8, 64)  # batches

_COLUMNS = (*ORDER_FIELDS, "shop_id", "source_id", "key", "core", "as_of", "former")
_EMAIL = ORDER_FIELDS.index("email")
_values = attrgetter(*ORDER_FIELDS)
_details = attrgetter("record.name", "record.phone")
_parcels_json = TypeAdapter(tuple[ShipmentRecord, ...])


def save_orders(
    shop: Shop,
    records: Iterable[OrderRecord],
    *,
    source: Source | None = None,
    as_of: datetime | None = None,
    may_go_back: bool = False,
    is_old: bool = False,
) -> Counter[str]:
    """Add or update orders, in short transactions. Safe to repeat.

    `as_of` is when the records were true, and dates those with no `updated_at`. Counts them as
    `created`, `updated`, `unchanged`, `erased`, `early` (a parcel before its order), `no_order` (a
    refund of none that we have), `connected` (a file's word on a connected shop's order), or by
    their `Standing`. `may_go_back` lets in the held ones.
    With `is_old`, a record that replaces a value is held too, unless it moves its order on.
    """
    as_of = as_of or timezone.now()
    counts: Counter[str] = Counter()
    authority = Authority(shop)
    for place, batch in enumerate(yield_to_writers(batches(records))):
        if place in _ANALYSED_AT:
            analyse(Order, Line, Shipment, Refund, Customer)
        with locked("orders"):
            counts += _Batch(shop, source, authority, as_of, may_go_back, is_old).save(batch)
    if source:
        is_behind = Q(fresh_at=None) | Q(fresh_at__lt=as_of)
        Source.objects.filter(is_behind, pk=source.pk).update(fresh_at=as_of)
    if counts["created"] and not shop.is_demo:
        retire_demo(shop)
    return counts


def batches(records: Iterable[OrderRecord]) -> Iterator[list[OrderRecord]]:
    records = iter(records)
    return iter(lambda: list(islice(records, BATCH)), [])


@transaction.atomic
def retire_demo(heir: Shop | None = None) -> None:
    """Delete the demo shop, if there is one, and the customers that only it had."""
    if demo := Shop.objects.filter(is_demo=True).first():
        demo_retiring.send(Shop, demo=demo, heir=heir)
        customers = list(Customer.objects.filter(orders__shop=demo).values_list("pk", flat=True))
        demo.delete()
        Customer.objects.filter(pk__in=customers, orders=None).delete()
        demo_retired.send(Shop)


def _cells(part: tuple[object, ...]) -> tuple[object, ...]:
    if isinstance(part, ShipmentRecord):
        items = [item._asdict() for item in part.contents]
        contents = json.dumps(items) if items else "[]"
        return (*part[:-3], contents, part.pickup_point, part.tracking_url)
    return part


def _parcel_news_at(parcels: Iterable[ShipmentRecord]) -> datetime | None:
    moments = (p.delivered_at or p.updated_at or p.shipped_at for p in parcels)
    return max(filter(None, moments), default=None)


class _Batch:
    def __init__(
        self,
        shop: Shop,
        source: Source | None,
        authority: Authority,
        as_of: datetime,
        may_go_back: bool,
        is_old: bool,
    ) -> None:
        self.shop, self.as_of, self.may_go_back = shop, as_of, may_go_back
        self.source, self.authority, self.is_old = source, authority, is_old
        self.is_file = source is not None and source.kind == Source.Kind.FILE
        self.source_id = source.pk if source else None
        # What we ask a shop for is its latest word, which a webhook of the same second may not be.
        self.is_pushed = not (source is None or self.is_file or isinstance(source, Connection))
        self.orders = Order.objects.filter(shop=shop)
        self.counts: Counter[str] = Counter()
        self.moved_at: dict[str, datetime] = {}  # by key, for an order that a parcel has moved
        self.verdicts: dict[str, Standing] = {}  # by number

    def save(self, records: list[OrderRecord]) -> Counter[str]:
        kept = list(map(plausible, without_erased(self.shop, records)))
        self.counts["erased"] = len(records) - len(kept)
        before = {each.key: each for each in load(namesakes(self.shop, kept))}
        after: dict[str, Stored] = {}
        for key, record in zip(keys_among(before, kept), kept, strict=True):
            if known := after.get(key) or before.get(key):
                after[key] = self._updated(known, record)
            elif not record.parcels_only:
                record = replace(record, status=status_of(record))
                after[key] = Stored(0, key, self.source_id, self.as_of, record)
                self.counts["created"] += 1
                self.verdicts[record.number] = Standing.NEWER
            elif record.refunds:
                self.counts["no_order"] += 1
            else:
                parcels = _parcels_json.dump_python(record.shipments, mode="json")
                EarlyUpdate.objects.get_or_create(shop=self.shop, key=key, record=parcels)
                self.counts["early"] += 1
        for early in EarlyUpdate.objects.filter(shop=self.shop, key__in=after):
            known = after[early.key]
            record = self._with_parcels(known, _parcels_json.validate_python(early.record))
            after[early.key] = known._replace(record=record)
            early.delete()
        self._write(before, after)
        if self.source and not self.is_file:  # a file's preview lists them
            left_out.note(self.source, self.verdicts)
        return self.counts

    def _updated(self, known: Stored, news: OrderRecord) -> Stored:
        ours = known.record
        news = completed(ours, news)
        verdict = Standing.NEWER if news.parcels_only else self._standing(known, news)
        if verdict != Standing.OTHER_CUSTOMER and self._is_kept_out(known):
            self.counts["connected"] += 1
            return known._replace(record=with_details(ours, news))
        if verdict != Standing.NEWER:
            self.counts[verdict.value] += 1
            if verdict != Standing.OLDER:
                return known
            filled = merge(news, ours)
            return known._replace(record=replace(filled, status=status_of(filled)))
        if news.parcels_only:
            # It is no account of the rest, so the order keeps its source and its `as_of`.
            record = add_refunds(self._with_parcels(known, news.shipments), news.refunds)
        else:
            is_taken_over = self.authority.takes_over(known, self.source_id)
            record = merge(given_up(ours, news) if is_taken_over else ours, news)
            record.status = status_of(record)
            known = known._replace(
                source_id=self.source_id or known.source_id,
                as_of=max(known.as_of, self.as_of),
                former=remembered(known.former, replaced(ours, record)),
            )
        self.counts["unchanged" if record == ours else "updated"] += 1
        return known._replace(record=record)

    def _standing(self, known: Stored, news: OrderRecord) -> Standing:
        verdict = standing(known, news, self.as_of, is_pushed=self.is_pushed, is_old=self.is_old)
        is_allowed = verdict == Standing.HELD and self.may_go_back
        outranks = self.authority.takes_over(known, self.source_id)
        if is_allowed or (outranks and verdict != Standing.OTHER_CUSTOMER):
            verdict = Standing.NEWER
        self.verdicts[news.number] = verdict
        return verdict

    def _is_kept_out(self, known: Stored) -> bool:
        return self.is_file and self.authority.keeps_files_out(known)

    def _with_parcels(self, known: Stored, parcels: tuple[ShipmentRecord, ...]) -> OrderRecord:
        record = add_parcels(known.record, parcels)
        record.status = status_of(record)
        if record.status != known.record.status:
            self.moved_at[known.key] = _parcel_news_at(parcels) or self.as_of
        return record

    def _history_row(self, pk: int, stored: Stored) -> tuple[int, str, datetime]:
        record = stored.record
        at = record.updated_at and max(
            record.updated_at, _parcel_news_at(record.shipments) or record.updated_at
        )
        return pk, record.status, self.moved_at.get(stored.key) or at or self.as_of

    def _write(self, before: dict[str, Stored], after: dict[str, Stored]) -> None:
        new = [each for key, each in after.items() if key not in before]
        old = [each for key, each in after.items() if key in before and each != before[key]]
        changed = [each for each in old if each.record != before[each.key].record]
        self._write_customers([each.record for each in new + changed])
        insert(Order, _COLUMNS, [self._row(each) for each in new])
        update(Order, _COLUMNS, [(*self._row(each), each.pk) for each in changed])
        renamed = [each.pk for each in changed if _details(each) != _details(before[each.key])]
        details_changed.send(Order, ids=renamed)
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
        moved = [each for each in changed if each.record.status != before[each.key].record.status]
        history = [self._history_row(each.pk or ids[each.key], each) for each in new + moved]
        insert(StatusChange, ("order_id", "status", "at"), history)

    def _write_customers(self, records: list[OrderRecord]) -> None:
        names = {record.email: record.name for record in records if record.email}
        for email in Customer.objects.filter(email__in=names).values_list("email", flat=True):
            del names[email]
        insert(Customer, ("email", "name"), list(names.items()))

    def _row(self, stored: Stored) -> list[object]:
        record = stored.record
        key, core = numbers.key(record.number), numbers.core(record.number)
        former = json.dumps(stored.former) if stored.former else None
        row = [*_values(record), self.shop.pk, stored.source_id, key, core, stored.as_of, former]
        row[_EMAIL] = record.email or None
        return row
