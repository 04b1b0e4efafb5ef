"""An order as plain values: what every source is read into, and what is exported.

Field names are the models'. A blank or None means that the source did not say.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple


class LineRecord(NamedTuple):
    title: str = ""
    quantity: int = 1  # 0 once it has been taken off the order
    sku: str = ""
    price: Decimal | None = None
    taken_off: int = 0  # units that were cancelled or refunded, and are not in the quantity
    is_refunded: bool = False  # those units


class ContentRecord(NamedTuple):
    """So many of one item, in a parcel."""

    title: str
    quantity: int = 1


class ShipmentRecord(NamedTuple):
    carrier: str = ""
    tracking_number: str = ""
    status: str = ""
    shipped_at: datetime | None = None
    expected_on: date | None = None
    delivered_at: datetime | None = None
    quantity: int | None = None
    external_id: str = ""
    updated_at: datetime | None = None
    contents: tuple[ContentRecord, ...] = ()
    pickup_point: str = ""
    tracking_url: str = ""


def holding(parcel: ShipmentRecord, items: Sequence[LineRecord | ContentRecord]) -> ShipmentRecord:
    contents = tuple(ContentRecord(item.title, item.quantity) for item in items)
    return parcel._replace(contents=contents, quantity=sum(item.quantity for item in items))


class RefundRecord(NamedTuple):
    amount: Decimal | None = None
    at: datetime | None = None


@dataclass(slots=True)
class OrderRecord:
    number: str
    status: str = ""
    total: Decimal | None = None
    currency: str = ""
    placed_at: datetime | None = None
    email: str = ""
    postcode: str = ""
    name: str = ""
    phone: str = ""
    address: str = ""
    expected_on: date | None = None
    updated_at: datetime | None = None
    status_word: str = ""
    external_id: str = ""
    lines: tuple[LineRecord, ...] = ()
    shipments: tuple[ShipmentRecord, ...] = ()
    refunds: tuple[RefundRecord, ...] = ()
    payment_only: bool = False  # its status tells of payment, and nothing of shipping
    parcels_only: bool = False  # it adds parcels or refunds to an order, and cannot stand for one
    has_item_rows: bool = False  # each item was a row of a table, which may have been filtered


# The plain values, in the order of the fields above.
ORDER_FIELDS = OrderRecord.__match_args__[: OrderRecord.__match_args__.index("lines")]
ORDER_PARTS = ("lines", "shipments", "refunds")
