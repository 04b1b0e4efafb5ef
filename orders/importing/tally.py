"""What a file's orders have and lack, for its preview."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone

from orders.access.proofs import proofs_of
from orders.models import Shop, Source, Status
from orders.models.order import SENT
from orders.store.records import OrderRecord

# What callers ask about or prove an order with: each column's field, and the record's.
IMPORTANT = {
    **{name: name for name in ("status", "placed_at", "total", "currency", "email", "postcode")},
    "items": "lines",
}
_BLANK = (None, "", ())


@dataclass
class Tally:
    orders: int = 0
    unprovable: int = 0
    unknown_words: Counter[str] = field(default_factory=Counter)
    latest: datetime | None = None  # placed, leaving aside a date in the future
    missing: list[str] = field(default_factory=list)  # important fields that no order has


def tally_of(records: Iterable[OrderRecord], shop: Shop, source: Source) -> Tally:
    tally, now = Tally(missing=list(IMPORTANT)), timezone.now()
    is_any_sent = is_any_tracked = False
    for record in records:
        is_any_tracked |= any(parcel.tracking_number for parcel in record.shipments)
        if record.parcels_only:
            continue
        tally.orders += 1
        is_any_sent |= record.status in SENT
        tally.unprovable += not proofs_of(record, shop, source)
        tally.missing = [f for f in tally.missing if getattr(record, IMPORTANT[f]) in _BLANK]
        if record.status == Status.UNKNOWN and record.status_word:
            tally.unknown_words[record.status_word] += 1
        if record.placed_at and record.placed_at <= now:
            tally.latest = max(record.placed_at, tally.latest or record.placed_at)
    if is_any_sent and not is_any_tracked:
        tally.missing.append("tracking_number")
    if not tally.orders:
        tally.missing = []
    return tally
