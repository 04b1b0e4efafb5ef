"""Sending an email once.

It is tried again for as long as the server surely has not taken it. It becomes `SENDING` just
before its text leaves, and only the worker that moved it goes on. If no answer comes after that,
it is `UNKNOWN`, and only a person can send it again.
"""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from orders.cases.handling import announce
from orders.models import Case
from voiceapp.mail import smtp
from voiceapp.mail.models import Email

MOST_ATTEMPTS = 12  # with a wait that doubles from a minute, about 34 hours
ABANDONED_AFTER = timedelta(minutes=5)
State = Email.State


class _Overtaken(Exception):
    """The email was erased, or a later attempt has it."""


def due() -> QuerySet[Email]:
    emails = Email.objects.filter(state=State.WAITING, due_at__lte=timezone.now())
    return emails if settings.EMAIL_SERVER else emails.none()


def attempt(email_id: int) -> None:
    if not (email := due().filter(pk=email_id).first()):
        return
    # Booking the next attempt claims this one, and covers a worker that dies while it connects.
    attempts, next_at = email.attempts + 1, timezone.now() + timedelta(minutes=2**email.attempts)
    if not due().filter(pk=email_id).update(attempts=attempts, due_at=next_at):
        return
    ours = Email.objects.filter(pk=email_id, attempts=attempts)

    def begin() -> None:
        waiting = ours.filter(state=State.WAITING)
        if not waiting.update(state=State.SENDING, due_at=timezone.now() + ABANDONED_AFTER):
            raise _Overtaken
        email.state = State.SENDING

    with suppress(_Overtaken):
        try:
            smtp.send(email, begin)
            ours.update(state=State.SENT, fault="")
        except smtp.MailError as error:
            if email.state == State.SENDING and not error.code:
                state = State.UNKNOWN
            else:
                is_last = error.permanent or attempts >= MOST_ATTEMPTS
                state = State.FAILED if is_last else State.WAITING
            ours.update(state=state, fault=str(error)[:300], due_at=next_at)
    for case in Case.objects.filter(emails=email):  # its page shows how this went
        announce(case)


def close_abandoned() -> None:
    """Those whose worker died while the server had them."""
    Email.objects.filter(state=State.SENDING, due_at__lt=timezone.now()).update(state=State.UNKNOWN)


def start_again(email: Email) -> None:
    given_up = Email.objects.filter(pk=email.pk, state__in=Email.GIVEN_UP)
    given_up.update(state=State.WAITING, attempts=0, fault="", due_at=timezone.now())
