from datetime import timedelta

import pytest
from django.utils import timezone

from orders.store.records import LineRecord, ShipmentRecord

LINES = (LineRecord("Blue teapot"), LineRecord("Mug", 2), LineRecord("Linen apron"))


@pytest.fixture
def unshipped(add_order):
    return add_order(lines=LINES, placed_at=timezone.now())


@pytest.fixture
def deliver(add_order):
    def add(days_ago=2):
        parcel = ShipmentRecord("DPD", "155", delivered_at=timezone.now() - timedelta(days_ago))
        return add_order(status="delivered", lines=LINES, shipments=(parcel,))

    return add


@pytest.fixture
def ship(add_order):
    def add(due_in_days, **parcel):
        expected_on = timezone.localdate() + timedelta(due_in_days)
        parcels = (ShipmentRecord("DPD", "155", expected_on=expected_on, **parcel),)
        return add_order(status="shipped", lines=LINES, shipments=parcels, placed_at=timezone.now())

    return add
