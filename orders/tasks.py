from contextlib import suppress

from celery import Task, shared_task

from orders.cases import approving, sending
from orders.importing import uploads
from orders.models import Connection
from orders.sources import rereading, syncing
from orders.sources.base import ShopError
from tools.concurrency.leases import WORK
from tools.concurrency.shares import ShareUsedUp, share_of


@shared_task
def work_on_upload(upload_id: int) -> None:
    uploads.work_on(upload_id)


@shared_task
def resume_imports() -> None:
    for upload_id in WORK.release_lapsed(uploads.unfinished()):
        queue(work_on_upload, upload_id)


@shared_task
def sync_shop(connection_id: int) -> None:
    if connection := syncing.due().filter(pk=connection_id).first():
        with suppress(syncing.Busy, ShopError):  # a failure is on the connection's page
            syncing.sync(connection, for_s=syncing.TURN_S)
            if syncing.due().filter(pk=connection_id).exists():
                queue(sync_shop, connection_id)


@shared_task
def poll_shops() -> None:
    WORK.release_lapsed(Connection.objects.all())
    for connection_id in syncing.due().values_list("pk", flat=True):
        queue(sync_shop, connection_id)


@shared_task
def send_request(case_id: int) -> None:
    with suppress(ShareUsedUp), share_of("requests to shops"):  # or it is left to the sweep
        sending.attempt(case_id)


@shared_task
def send_due_requests() -> None:
    """One at a time, so that a shop that has been down does not get them all at once."""
    for case_id in sending.due().values_list("pk", flat=True):
        send_request(case_id)


@shared_task
def reread_order(order_id: int) -> None:
    with suppress(ShareUsedUp), share_of("rereading orders"):  # or our copy answers
        rereading.reread_for_call(order_id)


@shared_task
def carry_out(approval_id: int) -> None:
    with suppress(ShareUsedUp), share_of("changes in shops"):  # or it is left to the sweep
        approving.carry_out(approval_id)


def queue(task: Task, *row_ids: int) -> None:
    """The row is the record of the work: if the broker is down, a later sweep queues it."""
    with suppress(task.OperationalError):
        task.apply_async(row_ids, retry=False)
