"""Whether email can be sent, and whether anyone would get the alerts."""

from collections.abc import Iterator

from django.conf import settings

from voiceapp.desk import alerts
from voiceapp.doctor.findings import Finding, fault, ok, warning
from voiceapp.mail import outbox, smtp
from voiceapp.mail.models import Email


def email() -> Iterator[Finding]:
    if not (server := settings.EMAIL_SERVER):
        yield ok("No email is sent. To send it, set EMAIL_URL and VOICEAPP_EMAIL_FROM.")
        return
    try:
        with smtp.connected():
            yield ok(f"Email goes through {server}, from {settings.DEFAULT_FROM_EMAIL}.")
    except smtp.MailError as error:
        yield fault(f"The mail server cannot be used ({error}). Check EMAIL_URL.")
    if not settings.EMAIL_FROM:
        yield warning("Mail servers may refuse that sender's address. Set VOICEAPP_EMAIL_FROM.")
    if not alerts.subscribers(Email.Kind.URGENT):
        yield warning("Nobody is emailed about urgent cases. Give an address at /desk/email/.")
    if count := outbox.in_trouble().count():
        yield warning(f"Emails of the last week that did not go: {count}. See /desk/email/.")
