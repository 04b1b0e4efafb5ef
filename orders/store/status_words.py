"""A shop's own status words. An unknown one is listed for the manager, who says what it means."""

from collections.abc import Iterable, Mapping

from django.db import transaction
from django.utils import timezone

from orders.models import Shop, Status, StatusChange, StatusWord
from orders.store.database import insert

MOST_LISTED = 100  # more than this is a wrongly mapped column


def meanings(shop: Shop) -> dict[str, str]:
    mapped = shop.status_words.exclude(status=Status.UNKNOWN)
    return dict(mapped.values_list("word", "status"))


def learn(shop: Shop, statuses: Mapping[str, str], unknown: Iterable[str] = ()) -> None:
    """Record what words mean, and give that status to the orders that were waiting for it."""
    words = [StatusWord(shop=shop, word=word) for word in list(unknown)[:MOST_LISTED]]
    StatusWord.objects.bulk_create(words, ignore_conflicts=True)
    for word, status in statuses.items():
        with transaction.atomic():
            shop.status_words.update_or_create(word=word[:100], defaults={"status": status})
            orders = shop.orders.filter(status_word=word).exclude(status=status)
            rows = [(pk, status, timezone.now()) for pk in orders.values_list("pk", flat=True)]
            insert(StatusChange, ("order_id", "status", "at"), rows)
            orders.update(status=status)
