"""What saving some records would run into, for a preview. Nothing is written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from operator import attrgetter

from orders import numbers
from orders.models import Line, Order, Shop, Status
from orders.store.authority import Authority
from orders.store.changes import Change, differences
from orders.store.excerpts import completed, is_excerpt
from orders.store.matching import keys_among, namesakes
from orders.store.merging import merge, status_of
from orders.store.precedence import Standing, direction, plausible, standing
from orders.store.reading import Stored, load
from orders.store.records import OrderRecord
from orders.store.writing import batches

# An order that agrees in these is the same customer's, has the same status, and loses no item.
_COMPARED = ("status", "email", "phone", "name", "postcode", "placed_at", "total")
_compared = attrgetter(*_COMPARED)


@dataclass
class Forecast:
    is_old: bool = False  # the file would take back more orders than it moves on
    known: int = 0
    moved_on: int = 0
    # By number, all that an order would gain or lose. The first is why it is held.
    held: list[tuple[str, list[Change]]] = field(default_factory=list)
    taken: list[str] = field(default_factory=list)  # numbers that another customer's order has
    connected: list[str] = field(default_factory=list)  # numbers that a connected shop speaks for
    excerpts: list[str] = field(default_factory=list)  # numbers with only some of their rows


def forecast(shop: Shop, records: Iterable[OrderRecord], as_of: datetime) -> Forecast:
    """The records of an old file are gone through twice."""
    if not shop.orders.exists():
        return Forecast()
    found = _forecast(shop, records, as_of, is_old=False)
    # A word that we do not know may well be a later stage, and fewer items a later edit.
    reasons = (changes[0] for _number, changes in found.held)
    gone_back = sum(each.after != Status.UNKNOWN and each.field != "items" for each in reasons)
    return _forecast(shop, records, as_of, is_old=True) if gone_back > found.moved_on else found


def _forecast(
    shop: Shop, records: Iterable[OrderRecord], as_of: datetime, *, is_old: bool
) -> Forecast:
    found, authority = Forecast(is_old), Authority(shop)
    for batch in batches(plausible(record) for record in records if not record.parcels_only):
        for known, listed in _in_doubt(shop, authority, batch, found):
            news = completed(known.record, listed)
            verdict = standing(known, news, as_of, is_pushed=False, is_old=is_old)
            if verdict == Standing.OTHER_CUSTOMER:
                found.taken.append(news.number)
                continue
            if authority.keeps_files_out(known):
                found.connected.append(news.number)
                continue
            if verdict == Standing.NEWER and is_excerpt(known.record, listed):
                found.excerpts.append(news.number)
            step_back, is_forward = direction(known, news, is_old=is_old)
            found.moved_on += is_forward
            if step_back and verdict == Standing.HELD:
                found.held.append((news.number, _at_stake(known.record, news, step_back)))
    return found


def _at_stake(ours: OrderRecord, news: OrderRecord, step_back: Change) -> list[Change]:
    merged = merge(ours, news)
    changes = differences(ours, replace(merged, status=status_of(merged)))
    return [step_back, *(each for each in changes if each.field != step_back.field)]


def _in_doubt(
    shop: Shop, authority: Authority, batch: list[OrderRecord], found: Forecast
) -> Iterator[tuple[Stored, OrderRecord]]:
    """Count the orders that we have, and load only those that could be held or left out."""
    plain = [] if found.is_old else [record for record in batch if not record.refunds]
    theirs = {(numbers.key(r.number), *(cell or "" for cell in _compared(r))) for r in plain}
    columns = ("customer" if name == "email" else name for name in _COMPARED)
    rows = namesakes(shop, batch).values_list("pk", "source", "former", "key", *columns)
    found.known += len(rows)
    refunded = Line.objects.filter(order__in=[row[0] for row in rows], is_refunded=True)
    with_refund = set(refunded.values_list("order", flat=True))
    ids = [
        pk
        for pk, source_id, former, *row in rows
        if former
        or pk in with_refund
        or authority.is_shops(source_id)
        or tuple(c or "" for c in row) not in theirs
    ]
    known = {each.key: each for each in load(Order.objects.filter(pk__in=ids))}
    for key, news in zip(keys_among(known, batch), batch, strict=True):
        if key in known:
            yield known[key], news
