"""Whether news of an order is believed over what we have.

A record's `updated_at` is evidence. The time of its file or its arrival is only the latest that it
can have been true, as an old export may have been copied today. So that time is enough to keep a
record out, but never to take an order back, or to stop it from going forward.
"""

from dataclasses import replace
from datetime import datetime, time, timedelta
from enum import StrEnum

from django.utils import timezone

from orders.models import Status
from orders.store.changes import Change, items, refunded, replaced, undone
from orders.store.excerpts import leaves_out_items, undoes_a_refund
from orders.store.exporting import amount
from orders.store.identity import is_another_customers
from orders.store.merging import goes_back, merge, status_of
from orders.store.reading import Stored
from orders.store.records import OrderRecord

_ANY_ZONE = timedelta(days=1)  # how far ahead a time with the wrong zone can be


class Standing(StrEnum):
    NEWER = "newer"
    OLDER = "older"
    HELD = "held"  # it would take the order back, and nothing shows that it is newer
    OTHER_CUSTOMER = "other_customer"


def standing(
    known: Stored, news: OrderRecord, as_of: datetime, *, is_pushed: bool, is_old: bool = False
) -> Standing:
    """`is_old` says that the news is from a file whose other orders show it to be an old one."""
    ours = known.record
    if is_another_customers(ours, news):
        return Standing.OTHER_CUSTOMER
    is_back, is_forward = direction(known, news, is_old=is_old)
    changed_at = plausible(ours).updated_at
    if not changed_at and is_forward:
        return Standing.NEWER
    known_at = changed_at or known.as_of
    if (_latest(news.updated_at) if news.updated_at else as_of) < known_at:
        return Standing.OLDER
    if is_pushed and news.updated_at == known_at and news.status:
        # Shops send several webhooks within a second, and they arrive in any order.
        is_behind = Status.values.index(news.status) < Status.values.index(ours.status)
        return Standing.OLDER if is_behind else Standing.NEWER
    is_proved = news.updated_at and news.updated_at > _latest(known_at)
    return Standing.HELD if is_back and not is_proved else Standing.NEWER


def direction(
    known: Stored, news: OrderRecord, *, is_old: bool = False
) -> tuple[Change | None, bool]:
    """The first thing that the news would take back, and else whether it moves the status on."""
    ours = known.record
    if leaves_out_items(ours, news) or undoes_a_refund(ours, news):
        return Change("items", items(ours), items(news)), False
    if news.status == ours.status and not (is_old or known.former or ours.refunds):
        return None, False
    merged = merge(ours, news)
    status = ours.status if news.status == ours.status else status_of(merged)
    if goes_back(ours.status, status):
        return Change("status", ours.status, status), False
    before, after = refunded(ours), refunded(merged)
    if before and after and after < before:
        return Change("refunded_amount", str(amount(before)), str(amount(after))), False
    if goes_back(status, ours.status):
        return None, True
    changes = replaced(ours, merged)
    return next(iter(changes if is_old else undone(known.former, changes)), None), False


def plausible(record: OrderRecord) -> OrderRecord:
    """Without an update time in the future, which would keep out every later change."""
    is_mistyped = record.updated_at and record.updated_at > timezone.now() + _ANY_ZONE
    return replace(record, updated_at=None) if is_mistyped else record


def _latest(moment: datetime) -> datetime:
    """A date with no time of day is read as its midnight, and may mean any time that day."""
    local = moment.astimezone(timezone.get_default_timezone())
    return local + timedelta(days=1, microseconds=-1) if local.time() == time.min else moment
