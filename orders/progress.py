"""What an order's dates mean: whether its delivery needs chasing, and until when it can go back."""

from datetime import date, datetime, timedelta

from django.utils import timezone

from orders.models import Order, Shipment, Status
from orders.models.order import ON_THE_WAY, UNSENT
from orders.speech.dates import local_day
from orders.speech.descriptions import has_only_labels, parcels_of, state_of

LONG_UNSHIPPED = timedelta(days=7)
LONG_AGO = timedelta(days=90)
# Many shops never learn when a parcel arrived. We then allow it this long, generously.
_SINCE_SHIPPED = timedelta(days=7)
_SINCE_PLACED = timedelta(days=30)
_DUE_TODAY = (Shipment.State.OUT_FOR_DELIVERY, Shipment.State.READY_FOR_PICKUP)
_HELD_UP = (Shipment.State.DELAYED, Shipment.State.FAILED)


def awaited(order: Order) -> list[Shipment]:
    """The parcels that the shop has sent, and that have not arrived."""
    return [p for p in parcels_of(order) if state_of(order, p) != Shipment.State.DELIVERED]


def has_arrived(order: Order) -> bool:
    is_all_sent = order.status in (Status.SHIPPED, Status.OUT_FOR_DELIVERY)
    all_came = is_all_sent and bool(parcels_of(order)) and not awaited(order)
    return order.status == Status.DELIVERED or all_came


def awaits_refund(order: Order) -> bool:
    """It was returned or cancelled, or that was asked for, and no refund is recorded."""
    if order.status == Status.REFUNDED or order.refunds.exists():
        return False
    requests = order.cases.filter(kind__in=("return", "cancellation")).exclude(state="declined")
    return order.status in (Status.RETURNED, Status.CANCELLED) or requests.exists()


def due_dates(order: Order) -> list[date]:
    if order.status not in UNSENT + ON_THE_WAY or has_arrived(order):
        return []
    dates = [
        timezone.localdate()
        if state_of(order, parcel) in _DUE_TODAY
        else parcel.expected_on or order.expected_on
        for parcel in awaited(order) or [Shipment()]
    ]
    return [each for each in dates if each]


def needs_chasing(order: Order) -> bool:
    """Whether it is late or delayed, could not be delivered, or has long been waiting to leave."""
    if any(parcel.status in _HELD_UP for parcel in awaited(order)):
        return True
    if dates := due_dates(order):
        return min(dates) < timezone.localdate()
    waited = timezone.now() - (order.placed_at or timezone.now())
    is_waiting = order.status in (*UNSENT, Status.PARTLY_SHIPPED) or has_only_labels(order)
    return is_waiting and waited > LONG_UNSHIPPED


def was_missed(order: Order) -> bool:
    return any(parcel.status == Shipment.State.FAILED for parcel in awaited(order))


def is_long_over(order: Order) -> bool:
    """So "my order" is unlikely to mean it."""
    is_old = order.placed_at is not None and timezone.now() - order.placed_at > LONG_AGO
    return is_old and order.status not in UNSENT


def is_past_return_window(order: Order) -> bool:
    arrived_at, window = _arrival(order), timedelta(order.shop.return_window_days)
    return arrived_at is not None and timezone.localdate() > local_day(arrived_at) + window


def _arrival(order: Order) -> datetime | None:
    """When the last parcel arrived. With nothing to go by, the window is for staff to judge."""
    if order.status not in (Status.SHIPPED, Status.DELIVERED):
        return None
    known = [
        parcel.delivered_at or (parcel.shipped_at and parcel.shipped_at + _SINCE_SHIPPED)
        for parcel in parcels_of(order)
    ]
    return max(filter(None, known), default=order.placed_at and order.placed_at + _SINCE_PLACED)
