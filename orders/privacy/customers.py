"""One customer's data: handing it over, erasing it, and dropping what calls leave behind."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from orders.access import guess_limits
from orders.models import Customer, EarlyUpdate, Enquiry, Erasure, Miss, Order, OrderRequest
from orders.privacy.erasures import email_digest, order_digest
from orders.store.database import locked
from orders.store.exporting import as_json
from orders.store.reading import records_of
from tools.registry import Json

EARLY_UPDATES_KEPT = timedelta(days=30)


def calls_of_customer(email: str) -> list[str]:
    """The ids of the calls that asked about this customer's orders, signed in or not."""
    enquiries = Enquiry.objects.filter(order__customer__email=_plain(email))
    return list(enquiries.values_list("call_id", flat=True).distinct())


def export_customer(email: str) -> Json:
    orders = Order.objects.filter(customer__email=_plain(email))
    requests = OrderRequest.objects.filter(order__in=orders).select_related("order")
    return {
        "orders": [as_json(record) for record in records_of(orders)],
        "requests": [
            {
                "order_number": request.order.number,
                "kind": request.kind,
                "detail": request.detail,
                "state": request.state,
                "created_at": request.created_at.isoformat(),
            }
            for request in requests
        ],
    }


def erase_customer(email: str) -> int:
    """Delete a customer with their orders and requests, for good. Gives the number of orders."""
    if not (email := _plain(email)):
        return 0
    with locked("orders"):
        orders = list(Order.objects.filter(customer__email=email).values_list("shop", "number"))
        for digest in (email_digest(email), *(order_digest(*order) for order in orders)):
            Erasure.objects.update_or_create(digest=digest, defaults={"at": timezone.now()})
        Customer.objects.filter(email=email).delete()
    return len(orders)


def drop_expired() -> None:
    now = timezone.now()
    longest_call = timedelta(minutes=settings.MAX_CALL_MINUTES)
    Miss.objects.filter(at__lt=now - max(guess_limits.WINDOW, longest_call)).delete()
    EarlyUpdate.objects.filter(at__lt=now - EARLY_UPDATES_KEPT).delete()
    if settings.RETENTION_DAYS:
        cutoff = now - timedelta(days=settings.RETENTION_DAYS)
        Enquiry.objects.filter(at__lt=cutoff).delete()
        OrderRequest.objects.filter(closed_at__lt=cutoff).delete()


def _plain(email: str) -> str:
    return email.strip().lower()
