"""Emailing staff about urgent and overdue cases."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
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
    """Once for each case, when it is first urgent."""
    untold = cases.filter(state=Case.State.OPEN, urgent=True).exclude(emails__kind=Kind.URGENT)
    for case in untold if settings.EMAIL_SERVER else []:
        with transaction.atomic():
            for each in subscribers(Kind.URGENT):
                outbox.add(Kind.URGENT, case.uid, each.user.email, each.language, {}, case=case)


def tell_of_overdue() -> None:
    """Once a day. The list names no customer, as it is not erased with any."""
    overdue = Case.objects.filter(state=Case.State.OPEN, due_at__lt=timezone.now())
    if (told := subscribers(Kind.OVERDUE)) and (count := overdue.count()):
        cases = overdue.select_related("owner").order_by("due_at")[:MOST_LISTED]
        about = {"cases": cases, "count": count}
        for each in told:
            outbox.add(Kind.OVERDUE, timezone.localdate(), each.user.email, each.language, about)
