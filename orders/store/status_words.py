"""A shop's own status words. An unknown one is listed for the manager, who says what it means."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from django.db.models import QuerySet
from django.utils import timezone

from orders.importing.synonyms import status_key
from orders.models import Order, Shop, Status, StatusChange, StatusWord
from orders.store.database import insert, locked, update
from orders.store.merging import status_of
from orders.store.reading import all_of

MOST_LISTED = 100  # more than this is a wrongly mapped column


def meanings(shop: Shop) -> dict[str, str]:
    mapped = shop.status_words.exclude(status=Status.UNKNOWN)
    return dict(mapped.values_list("word", "status"))


def learn(shop: Shop, statuses: Mapping[str, str], unknown: Iterable[str] = ()) -> None:
    """Record what words mean, and give that status to the orders that have any spelling of them."""
    new = {status_key(word): word for word in list(unknown)[:MOST_LISTED]}
    if not (new or statuses):
        return
    listed = list(shop.status_words.values_list("word", flat=True))
    missing = new.keys() - set(map(status_key, listed))
    words = [StatusWord(shop=shop, word=new[key]) for key in missing]
    StatusWord.objects.bulk_create(words, ignore_conflicts=True)
    used = shop.orders.values_list("status_word", flat=True).distinct()
    for word, status in statuses.items():
        spellings = [each for each in {*listed, *used} if status_key(each) == status_key(word)]
        with locked("orders"):
            if not shop.status_words.filter(word__in=spellings).update(status=status):
                shop.status_words.update_or_create(word=word[:100], defaults={"status": status})
            _give(status, shop.orders.filter(status_word__in=spellings).exclude(status=status))


def _give(status: str, orders: QuerySet[Order]) -> None:
    """Their parcels may have moved them further."""
    rows = [
        (moved, stored.pk)
        for stored in all_of(orders)
        if (moved := status_of(replace(stored.record, status=status))) != stored.record.status
    ]
    update(Order, ["status"], rows)
    insert(StatusChange, ("status", "order_id", "at"), [(*row, timezone.now()) for row in rows])
