"""Whether email can be sent, and whether anyone would get the alerts."""

from collections.abc import Iterator

from django.conf import settings
from django.utils.translation import gettext as _

from voiceapp.desk import alerts
from voiceapp.doctor.findings import Finding, fault, ok, todo, warning
from voiceapp.mail import outbox, smtp
from voiceapp.mail.models import Email


def email() -> Iterator[Finding]:
    if not (server := settings.EMAIL_SERVER):
        yield todo(_("No email is sent. To send it, set EMAIL_URL and VOICEAPP_EMAIL_FROM."))
        return
    about = {"server": server, "sender": settings.DEFAULT_FROM_EMAIL}
    yield ok(_("Email is set to go through %(server)s, from %(sender)s.") % about)
    if not settings.EMAIL_FROM:
        yield warning(_("Mail servers may refuse that sender's address. Set VOICEAPP_EMAIL_FROM."))
    if not alerts.subscribers(Email.Kind.URGENT):
        yield warning(_("Nobody is emailed about urgent cases. Give an address at /desk/email/."))
    if count := outbox.in_trouble().count():
        yield warning(_("Emails of the last week that did not go: %d. See /desk/email/.") % count)


def mail_server() -> Iterator[Finding]:
    """It signs in, and sends nothing."""
    if settings.EMAIL_SERVER:
        try:
            with smtp.connected():
                yield ok("The mail server answers.")
        except smtp.MailError as error:
            yield fault(f"The mail server cannot be used ({error}). Check EMAIL_URL.")
