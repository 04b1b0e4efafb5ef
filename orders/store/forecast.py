"""What saving some records would run into, for a preview. Nothing is written."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from orders import numbers
from orders.models import Order, Shop
from orders.store.matching import keys_among, namesakes
from orders.store.merging import merge, status_of
from orders.store.precedence import Standing, plausible, standing
from orders.store.reading import load
from orders.store.records import OrderRecord
from orders.store.writing import batches

# Only an order in which one of these differs can be held, or be another customer's.
_COMPARED = ("status", "email", "phone", "name")
_compared = attrgetter(*_COMPARED)


class StepBack(NamedTuple):
    number: str
    before: str
    after: str


@dataclass
class Forecast:
    known: int = 0
    held: list[StepBack] = field(default_factory=list)
    taken: list[str] = field(default_factory=list)  # numbers that another customer's order has


def forecast(shop: Shop, records: Iterable[OrderRecord], as_of: datetime) -> Forecast:
    found = Forecast()
    if not shop.orders.exists():
        return found
    for batch in batches(plausible(record) for record in records if not record.parcels_only):
        theirs = {(numbers.key(record.number), *_compared(record)) for record in batch}
        columns = ("customer" if name == "email" else name for name in _COMPARED)
        rows = namesakes(shop, batch).values_list("pk", "key", *columns)
        found.known += len(rows)
        differing = [pk for pk, *row in rows if tuple(cell or "" for cell in row) not in theirs]
        known = {each.key: each for each in load(Order.objects.filter(pk__in=differing))}
        for key, news in zip(keys_among(known, batch), batch, strict=True):
            if key not in known:
                continue
            ours, verdict = known[key].record, standing(known[key], news, as_of, is_pushed=False)
            if verdict == Standing.HELD:
                found.held.append(StepBack(news.number, ours.status, status_of(merge(ours, news))))
            elif verdict == Standing.OTHER_CUSTOMER:
                found.taken.append(news.number)
    return found
