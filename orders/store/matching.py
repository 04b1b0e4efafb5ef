"""Finding the stored order that a record is news of."""

from collections.abc import Iterator, Mapping, Sequence

from django.db.models import QuerySet

from orders import numbers
from orders.models import Order, Shop
from orders.store.identity import is_another_customers
from orders.store.reading import Stored
from orders.store.records import OrderRecord


def namesakes(shop: Shop, records: Sequence[OrderRecord]) -> QuerySet[Order]:
    """The shop's orders with these numbers, with or without leading zeros."""
    wanted = {numbers.unpadded(numbers.key(record.number)) for record in records}
    # The shop is not in the query, or SQLite would read all its orders by the other index.
    found = Order.objects.filter(core__in={numbers.core(record.number) for record in records})
    ids = [
        pk
        for pk, shop_id, key in found.values_list("pk", "shop", "key")
        if shop_id == shop.pk and numbers.unpadded(key) in wanted
    ]
    return Order.objects.filter(pk__in=ids)


def keys_among(known: Mapping[str, Stored], records: Sequence[OrderRecord]) -> Iterator[str]:
    """Each record's key. "71" is the order "0071", unless there are signs that both exist."""
    keys = [numbers.key(record.number) for record in records]
    twins = {numbers.unpadded(key): known[key] for key in known.keys() - keys}
    for key, record in zip(keys, records, strict=True):
        twin = None if key in known else twins.get(numbers.unpadded(key))
        yield twin.key if twin and not is_another_customers(twin.record, record) else key
