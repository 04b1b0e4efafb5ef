from contextlib import suppress

from celery import Task, shared_task

from orders.cases import sending
from orders.importing import uploads


@shared_task
def work_on_upload(upload_id: int) -> None:
    uploads.work_on(upload_id)


@shared_task
def send_request(request_id: int) -> None:
    sending.attempt(request_id)


def queue(task: Task, row_id: int) -> None:
    """The row is the record of the work: if the broker is down, a later sweep queues it."""
    with suppress(task.OperationalError):
        task.apply_async([row_id], retry=False)
