"""The demo shop's carrier. It is slow on purpose, to demonstrate holding phrases."""

import time
from collections.abc import Sequence

from django.utils import timezone

from orders.models import Order, Shipment
from orders.speech.descriptions import state_of
from orders.tracking.reports import Report, Scan

DELAY_S = 4


def track(order: Order, parcels: Sequence[Shipment]) -> dict[str, Report]:
    """It only repeats what the order says."""
    time.sleep(DELAY_S)
    return {parcel.tracking_number: _report(order, parcel) for parcel in parcels}


def _report(order: Order, parcel: Shipment) -> Report:
    state = Shipment.State(state_of(order, parcel))
    is_out = state == Shipment.State.OUT_FOR_DELIVERY
    scanned_at = timezone.now() if is_out else parcel.delivered_at or parcel.shipped_at
    return Report(state, Scan(timezone.localdate(scanned_at)) if scanned_at else None)
