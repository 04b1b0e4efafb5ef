"""One customer's data: erasing it, and dropping what calls leave behind."""

from datetime import timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from orders.access import guess_limits
from orders.emails import mailbox
from orders.models import Case, Customer, EarlyUpdate, Enquiry, Erasure, Miss, Order
from orders.privacy.erasures import email_digest, order_digest
from orders.signals import details_changed
from orders.store.database import locked

EARLY_UPDATES_KEPT = timedelta(days=30)


def erase(
    customers: QuerySet[Customer],
    orders: QuerySet[Order],
    cases: QuerySet[Case],
    early_updates: QuerySet[EarlyUpdate],
) -> None:
    """Delete these for good, and nothing else: what another order or case needs is kept."""
    with locked("orders"):
        cases.delete()
        orders = orders.filter(cases=None)
        numbers = [*orders.values_list("shop", "number"), *early_updates.values_list("shop", "key")]
        digests = [order_digest(*each) for each in numbers]
        buyers = set(orders.exclude(customer=None).values_list("customer__email", flat=True))
        orders.delete()
        early_updates.delete()
        # A placeholder's record is nobody's, but it has the name of the first to use it.
        customers |= Customer.objects.filter(email__in=[e for e in buyers if not mailbox(e)])
        unused = customers.filter(orders=None)
        digests += map(email_digest, filter(mailbox, unused.values_list("email", flat=True)))
        unused.delete()
        # A record that someone else's orders still need must not keep the erased name.
        customers.exclude(orders__name=F("name")).update(name="")
        details_changed.send(Customer, ids=customers.values_list("pk", flat=True))
        for digest in digests:
            Erasure.objects.update_or_create(digest=digest, defaults={"at": timezone.now()})


def drop_expired() -> None:
    now = timezone.now()
    longest_call = timedelta(minutes=settings.MAX_CALL_MINUTES)
    Miss.objects.filter(at__lt=now - max(guess_limits.WINDOW, longest_call)).delete()
    EarlyUpdate.objects.filter(at__lt=now - EARLY_UPDATES_KEPT).delete()
    if settings.RETENTION_DAYS:
        cutoff = now - timedelta(days=settings.RETENTION_DAYS)
        Enquiry.objects.filter(at__lt=cutoff).delete()
        # An unknown outcome goes with its call. Gone sooner, it would be filed again.
        Case.objects.filter(closed_at__lt=cutoff).exclude(kind=Case.Kind.OUTCOME_UNKNOWN).delete()
