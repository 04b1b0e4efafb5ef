"""What news would replace in an order, and whether that undoes an earlier change.

An order keeps a short hash of each value that it has lost, as an old export would bring it back.
"""

from collections.abc import Callable
from decimal import Decimal
from hashlib import blake2b
from typing import NamedTuple

from orders import numbers
from orders.store.exporting import amount
from orders.store.identity import phone_key
from orders.store.records import OrderRecord

_MOST_FORMER = 30


def items(order: OrderRecord) -> str:
    return ", ".join(sorted(f"{line.quantity} × {line.title}" for line in order.lines))


# By the name of its column: how each is shown.
_FACTS: dict[str, Callable[[OrderRecord], str]] = {
    "tracking_number": lambda o: ", ".join(sorted({p.tracking_number for p in o.shipments} - {""})),
    "postcode": lambda order: order.postcode,
    "address": lambda order: order.address.partition(",")[0],
    "email": lambda order: order.email,
    "phone": lambda order: order.phone,
    "total": lambda order: amount(order.total) or "",
    "expected_on": lambda order: str(order.expected_on or ""),
    "name": lambda order: order.name,
    "items": items,
}
# Two sources may each have their own spelling of these, and an estimate moves both ways.
_MAY_RETURN = ("name", "items", "expected_on")


class Change(NamedTuple):
    field: str
    before: str
    after: str


def replaced(before: OrderRecord, after: OrderRecord) -> list[Change]:
    """The values that differ, leaving aside blanks that were filled."""
    if before == after:
        return []
    changes = (Change(field, shown(before), shown(after)) for field, shown in _FACTS.items())
    return [
        each
        for each in changes
        if each.before not in ("", each.after)
        and _mark(each.field, each.before) != _mark(each.field, each.after)
    ]


def differences(before: OrderRecord, after: OrderRecord) -> list[Change]:
    """With the status, and the blanks that were filled."""
    changes = [Change("status", before.status, after.status)]
    changes += [Change(field, shown(before), shown(after)) for field, shown in _FACTS.items()]
    return [each for each in changes if each.before != each.after]


def undone(former: tuple[str, ...], changes: list[Change]) -> list[Change]:
    return [each for each in changes if _mark(each.field, each.after) in former]


def remembered(former: tuple[str, ...], changes: list[Change]) -> tuple[str, ...]:
    lost = [_mark(each.field, each.before) for each in changes if each.field not in _MAY_RETURN]
    return tuple(dict.fromkeys([*former, *lost]))[-_MOST_FORMER:]


def refunded(order: OrderRecord) -> Decimal | None:
    """None if a refund's amount is not known."""
    amounts = [refund.amount for refund in order.refunds]
    return None if None in amounts else sum(filter(None, amounts), Decimal())


def _mark(field: str, text: str) -> str:
    plain = phone_key(text) if field == "phone" else numbers.spelled(text)
    return blake2b(f"{field} {plain}".encode(), digest_size=4).hexdigest()
