"""Emailing staff about urgent and overdue cases."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from orders.models import Case
from voiceapp.desk.roles import staff
from voiceapp.mail import outbox
from voiceapp.mail.models import Email, Subscription

MOST_LISTED = 50
Kind = Email.Kind


def subscription_of(user: User) -> Subscription:
    try:
        return user.subscription
    except Subscription.DoesNotExist:
        return Subscription(user=user, urgent=user.is_superuser, overdue=user.is_superuser)


def subscribers(kind: str) -> list[Subscription]:
    """Those who get `Kind.URGENT`, or `Kind.OVERDUE`."""
    reachable = staff().exclude(email="").select_related("subscription")
    everyone = map(subscription_of, reachable) if settings.EMAIL_SERVER else []
    return [each for each in everyone if getattr(each, kind)]


def tell_of_urgent(cases: QuerySet[Case]) -> None:
    """When a case is first urgent. That may be before its caller has given a contact or an order,
    so staff are told again of each.
    """
    urgent = cases.filter(state=Case.State.OPEN, urgent=True)
    for case in urgent if settings.EMAIL_SERVER else []:
        lacks = "" if case.order_id else " no order" if case.contact else " no contact"
        occasion, earlier = f"{case.uid}{lacks}", case.emails.filter(kind=Kind.URGENT)
        if earlier.filter(occasion=occasion).exists():
            continue
        about = {"is_update": earlier.exists()}
        with transaction.atomic():
            for each in subscribers(Kind.URGENT):
                outbox.add(Kind.URGENT, occasion, each.user.email, each.language, about, case=case)


def tell_of_overdue() -> None:
    """Once a day."""
    overdue = Case.objects.filter(state=Case.State.OPEN, due_at__lt=timezone.now())
    if (told := subscribers(Kind.OVERDUE)) and (count := overdue.count()):
        cases = overdue.select_related("owner", "order").order_by("due_at")[:MOST_LISTED]
        about = {"cases": cases, "count": count}
        for each in told:
            outbox.add(Kind.OVERDUE, timezone.localdate(), each.user.email, each.language, about)


def unlist(case: Case) -> None:
    """A list of overdue cases names customers, so each is taken off it when their case goes."""
    link = reverse("desk:case", args=[case.pk])
    for email in Email.objects.filter(case=None, kind=Kind.OVERDUE, body__contains=link):
        others = (each for each in email.body.split("\n\n") if link not in each)
        Email.objects.filter(pk=email.pk).update(body="\n\n".join(others))
