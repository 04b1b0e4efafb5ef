"""What a carrier says of a parcel, and keeping it so that later answers agree with it."""

from dataclasses import dataclass
from datetime import date, datetime, time

from django.utils import timezone

from orders.models import Order, Shipment
from orders.store.records import OrderRecord, ShipmentRecord
from orders.store.writing import save_orders


@dataclass(frozen=True)
class Scan:
    """Its day and time are those of the place."""

    day: date
    at: time | None = None
    town: str = ""


@dataclass(frozen=True)
class Report:
    state: Shipment.State
    scan: Scan | None = None
    expected_on: date | None = None
    delivered_at: datetime | None = None
    pickup_point: str = ""
    is_going_back: bool = False  # to the shop


def record(order: Order, reports: dict[str, Report]) -> None:
    """`reports` are by tracking number."""
    parcels = tuple(
        ShipmentRecord(
            tracking_number=number,
            status=report.state.value,
            expected_on=report.expected_on,
            delivered_at=report.delivered_at,
            pickup_point=report.pickup_point,
            updated_at=timezone.now(),
        )
        for number, report in reports.items()
    )
    if parcels:
        save_orders(order.shop, [OrderRecord(order.number, shipments=parcels, parcels_only=True)])
