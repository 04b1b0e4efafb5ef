"""What saving some records would run into, for a preview. Nothing is written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from orders import numbers
from orders.models import Order, Shop, Status
from orders.store.changes import Change
from orders.store.matching import keys_among, namesakes
from orders.store.precedence import Standing, direction, plausible, standing
from orders.store.reading import Stored, load
from orders.store.records import OrderRecord
from orders.store.writing import batches

# An order that agrees in these is the same customer's, and has the same status.
_COMPARED = ("status", "email", "phone", "name", "postcode", "placed_at")
_compared = attrgetter(*_COMPARED)


@dataclass
class Forecast:
    is_old: bool = False  # the file would take back more orders than it moves on
    known: int = 0
    moved_on: int = 0
    held: list[tuple[str, Change]] = field(default_factory=list)  # with each order's number
    taken: list[str] = field(default_factory=list)  # numbers that another customer's order has


def forecast(shop: Shop, records: Iterable[OrderRecord], as_of: datetime) -> Forecast:
    """The records of an old file are gone through twice."""
    if not shop.orders.exists():
        return Forecast()
    found = _forecast(shop, records, as_of, is_old=False)
    # A word that we do not know may well be a later stage.
    gone_back = sum(change.after != Status.UNKNOWN for _number, change in found.held)
    return _forecast(shop, records, as_of, is_old=True) if gone_back > found.moved_on else found


def _forecast(
    shop: Shop, records: Iterable[OrderRecord], as_of: datetime, *, is_old: bool
) -> Forecast:
    found = Forecast(is_old)
    for batch in batches(plausible(record) for record in records if not record.parcels_only):
        for known, news in _in_doubt(shop, batch, found):
            verdict = standing(known, news, as_of, is_pushed=False, is_old=is_old)
            if verdict == Standing.OTHER_CUSTOMER:
                found.taken.append(news.number)
                continue
            step_back, is_forward = direction(known, news, is_old=is_old)
            found.moved_on += is_forward
            if step_back and verdict == Standing.HELD:
                found.held.append((news.number, step_back))
    return found


def _in_doubt(
    shop: Shop, batch: list[OrderRecord], found: Forecast
) -> Iterator[tuple[Stored, OrderRecord]]:
    """Count the orders that we have, and load only those that could be held or another's."""
    plain = [] if found.is_old else [record for record in batch if not record.refunds]
    theirs = {(numbers.key(r.number), *(cell or "" for cell in _compared(r))) for r in plain}
    columns = ("customer" if name == "email" else name for name in _COMPARED)
    rows = namesakes(shop, batch).values_list("pk", "former", "key", *columns)
    found.known += len(rows)
    ids = [pk for pk, former, *row in rows if former or tuple(c or "" for c in row) not in theirs]
    known = {each.key: each for each in load(Order.objects.filter(pk__in=ids))}
    for key, news in zip(keys_among(known, batch), batch, strict=True):
        if key in known:
            yield known[key], news
