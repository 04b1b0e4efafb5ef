"""Writing an email down for a worker to send: once, and within its address's limit."""

from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone, translation

from orders.store.database import locked
from orders.tasks import queue
from voiceapp.mail import sending, tasks
from voiceapp.mail.models import Email

Kind = Email.Kind
LOCAL_URL = "http://localhost:8000"
# An email with no case says nothing that staff need later. This outlasts its retries and limits.
KEPT_WITHOUT_A_CASE = timedelta(days=7)


class Limit(NamedTuple):
    kinds: tuple[str, ...]
    most: int  # to one address
    within: timedelta


# On whatever a caller can cause.
LIMITS = [
    Limit((Kind.RECEIPT, Kind.TRACKING), 5, timedelta(days=1)),
    Limit((Kind.URGENT,), 20, timedelta(hours=1)),
]


def add(
    kind: str, occasion: object, to: str, language: str, context: dict[str, Any], **about: Any
) -> Email:
    """It is written from templates/mail/KIND.txt, whose first line is its subject.

    `about` is its `case`, `reply` or `order`, which the template also gets.
    """
    key = {"kind": kind, "occasion": str(occasion), "to": to}
    if email := Email.objects.filter(**key).first():
        return email
    context = (
        context | about | {"shop": settings.SHOP_NAME, "site": settings.PUBLIC_URL or LOCAL_URL}
    )
    with translation.override(language):
        subject, _end, body = render_to_string(f"mail/{kind}.txt", context).strip().partition("\n")
    with locked("emails"):
        state = Email.State.WITHHELD if _is_over_limit(kind, to) else Email.State.WAITING
        text = {"subject": " ".join(subject.split()), "body": body.strip() + "\n"}
        email, _is_new = Email.objects.get_or_create(
            **key, defaults=text | about | {"state": state}
        )
        _send_soon(email)
    return email


def send_again(email: Email) -> None:
    sending.start_again(email)
    _send_soon(email)


def in_trouble() -> QuerySet[Email]:
    """The recent ones that were given up, or that wait after a fault."""
    has_failed = Q(state__in=Email.GIVEN_UP) | Q(state=Email.State.WAITING) & ~Q(fault="")
    return Email.objects.filter(has_failed, created_at__gt=timezone.now() - KEPT_WITHOUT_A_CASE)


def drop_expired() -> None:
    expired = Email.objects.filter(created_at__lt=timezone.now() - KEPT_WITHOUT_A_CASE)
    expired.filter(case=None).delete()


def _is_over_limit(kind: str, to: str) -> bool:
    theirs = Email.objects.filter(to=to).exclude(state=Email.State.WITHHELD)
    return any(
        theirs.filter(kind__in=kinds, created_at__gt=timezone.now() - within).count() >= most
        for kinds, most, within in LIMITS
        if kind in kinds
    )


def _send_soon(email: Email) -> None:
    transaction.on_commit(partial(queue, tasks.send_email, email.pk))
