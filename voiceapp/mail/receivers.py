from typing import Any

from django.conf import settings
from django.dispatch import receiver

from orders.models import Case
from orders.signals import case_changed
from orders.tasks import queue
from tools.signals import sweeping
from voiceapp.mail import customers, outbox, sending, tasks


@receiver(case_changed)
def send_receipt(case: Case, **_: Any) -> None:
    if settings.EMAIL_SERVER:
        customers.send_receipts(customers.new_cases().filter(pk=case.pk))


@receiver(sweeping)
def sweep(**_: Any) -> None:
    outbox.drop_expired()
    sending.close_abandoned()
    if sending.due().exists():
        queue(tasks.send_due_emails)
    if settings.EMAIL_SERVER:  # a process may have died just after filing a case
        customers.send_receipts(customers.new_cases())
