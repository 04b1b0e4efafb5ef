"""Remembering what was erased without keeping it."""

from hashlib import sha256

from orders import numbers
from orders.emails import mailbox
from orders.models import Erasure, Shop
from orders.store.records import OrderRecord


def email_digest(email: str) -> str:
    return sha256(f"email {email}".encode()).hexdigest()


def order_digest(shop_id: int, number: str) -> str:
    return sha256(f"order {shop_id} {numbers.key(number)}".encode()).hexdigest()


def without_erased(shop: Shop, records: list[OrderRecord]) -> list[OrderRecord]:
    """Leave out an erased customer's orders, but for those that they have placed since."""
    if not Erasure.objects.exists():
        return records
    digests = [(order_digest(shop.pk, r.number), email_digest(mailbox(r.email))) for r in records]
    found = Erasure.objects.filter(pk__in=[digest for pair in digests for digest in pair])
    erased = dict(found.values_list("digest", "at"))
    return [
        record
        for record, (order, email) in zip(records, digests, strict=True)
        if order not in erased
        and (email not in erased or (record.placed_at and record.placed_at > erased[email]))
    ]
