"""What customers are emailed. The address is the order's or a signed identity, never a caller's."""

from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import QuerySet
from django.utils import timezone

from orders.emails import mailbox
from orders.models import Case, CaseEvent, Order
from voiceapp.calls.models import Call
from voiceapp.mail import outbox
from voiceapp.mail.models import Email

NEW_FOR = timedelta(hours=1)  # so that setting up email does not answer the whole inbox


class Recipient(NamedTuple):
    address: str
    language: str


def recipient(case: Case) -> Recipient | None:
    call = call_of(case.call_id)
    address = address_of(case.order) or _usable(call.email if call else "")
    language = call.language if call else settings.LANGUAGE_CODE
    return Recipient(address, language) if settings.EMAIL_SERVER and address else None


def address_of(order: Order | None) -> str:
    return _usable(order.email) if order else ""


def call_of(call_id: str) -> Call | None:
    """None for a rehearsal, or a tool that is being tried out."""
    try:
        return Call.objects.filter(pk=call_id, is_rehearsal=False).first()
    except ValidationError:
        return None


def new_cases() -> QuerySet[Case]:
    return Case.objects.filter(state=Case.State.OPEN, created_at__gt=timezone.now() - NEW_FOR)


def send_receipts(cases: QuerySet[Case]) -> None:
    """It has none of the caller's words, which a stranger with a proof could have chosen."""
    owed = cases.exclude(kind=Case.Kind.OUTCOME_UNKNOWN).exclude(emails__kind=Email.Kind.RECEIPT)
    owed = owed.exclude(events__changes__has_key="order")  # staff attached it, with no proof
    for case in owed.select_related("order"):
        if to := recipient(case):
            outbox.add(Email.Kind.RECEIPT, case.uid, *to, {}, case=case)


def send_reply(reply: CaseEvent, to: Recipient) -> None:
    outbox.add(Email.Kind.REPLY, reply.pk, *to, {}, case=reply.case, reply=reply)


def _usable(address: str) -> str:
    """A shop's export may hold anything, such as two addresses in one cell."""
    try:
        validate_email(address)
    except ValidationError:
        return ""
    return mailbox(address)
