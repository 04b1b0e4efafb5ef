from contextlib import suppress

from celery import shared_task

from tools.concurrency.shares import ShareUsedUp, share_of
from voiceapp.mail import sending


@shared_task
def send_email(email_id: int) -> None:
    with suppress(ShareUsedUp), share_of("emails"):  # or it is left to the sweep
        sending.attempt(email_id)


@shared_task
def send_due_emails() -> None:
    """One at a time, so that a server that has been down does not get them all at once."""
    for email_id in list(sending.due().values_list("pk", flat=True)):
        send_email(email_id)
