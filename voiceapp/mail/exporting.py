"""The emails that a customer was sent, for their own data."""

from django.db.models import Q, QuerySet

from orders.models import Case, Order
from tools.registry import Json
from voiceapp.mail.models import Email


def as_json(cases: QuerySet[Case], orders: QuerySet[Order]) -> list[Json]:
    emails = Email.objects.filter(Q(case__in=cases) | Q(order__in=orders))
    theirs = emails.filter(kind__in=Email.TO_CUSTOMERS)
    return list(map(dict, theirs.values("created_at", "to", "subject", "body", "state")))
