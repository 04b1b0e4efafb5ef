"""What orders does when the rest of the product calls on it."""

from typing import Any

from django.db.models.signals import post_delete
from django.dispatch import receiver

from orders import numbers, tasks
from orders.cases import approving, sending
from orders.importing import uploads
from orders.models import Case, Order, Shipment, Upload
from orders.privacy import customers
from orders.signals import case_changed
from tools.masking import known_numbers
from tools.signals import sweeping


@receiver(sweeping)
def sweep(**_: Any) -> None:
    customers.drop_expired()
    uploads.drop_expired()
    if sending.due().exists():
        tasks.queue(tasks.send_due_requests)
    for approval_id in approving.unsettled().values_list("pk", flat=True):
        tasks.queue(tasks.carry_out, approval_id)
    for upload_id in uploads.waiting().values_list("pk", flat=True):
        tasks.queue(tasks.work_on_upload, upload_id)


@receiver(case_changed)
def send_to_shop(case: Case, **_: Any) -> None:
    if case.sending == Case.Sending.PENDING:
        tasks.queue(tasks.send_request, case.pk)


@receiver(post_delete, sender=Upload)
def delete_file(instance: Upload, **_: Any) -> None:
    uploads.delete_files(instance)


@known_numbers
def is_order_or_tracking_number(digits: str) -> bool:
    return (
        Order.objects.filter(core=numbers.core(digits)).exists()
        or Shipment.objects.filter(tracking_number=digits).exists()
    )
