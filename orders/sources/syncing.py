"""Running a connection's reading: one process at a time, when it is due, and later if it fails."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.models import Connection
from orders.sources.base import ShopError, expecting_its_api
from orders.sources.polling import POLL_EVERY, Poller
from orders.store.database import yield_to_writers
from tools.concurrency.leases import WORK

logger = logging.getLogger(__name__)

LONGEST_WAIT = timedelta(minutes=30)
TURN_S = 10  # then a worker lets other work run


class Busy(Exception):
    """Another process is reading this shop."""


def due() -> QuerySet[Connection]:
    return Connection.objects.filter(is_on=True, worked_at=None, due_at__lte=timezone.now())


def sync(
    connection: Connection,
    *,
    for_s: float = float("inf"),
    everything: bool = False,
    on_page: Callable[[], None] = lambda: None,
) -> Counter[str]:
    """Read what has changed, or else `everything`. What is left after `for_s` is due at once."""
    row = Connection.objects.filter(pk=connection.pk)
    if not row.filter(worked_at=None).update(worked_at=timezone.now()):
        raise Busy
    with WORK.kept(row), translation.override(connection.language or settings.LANGUAGE_CODE):
        connection.refresh_from_db()
        poller, wait = Poller(connection), POLL_EVERY
        ends_at = time.monotonic() + for_s
        with _recording_failure(connection):
            for _page in yield_to_writers(poller.run(everything)):
                on_page()
                if time.monotonic() > ends_at or not row.filter(is_on=True).exists():
                    wait = timedelta()
                    break
        connection.note(due_at=timezone.now() + wait, failures=0, sync_fault="")
        return poller.counts


@contextmanager
def _recording_failure(connection: Connection) -> Iterator[None]:
    try:
        with expecting_its_api():
            yield
    except ShopError as error:
        if error.__cause__:
            logger.error("Connection %s got an odd reply", connection.pk, exc_info=error.__cause__)
        _put_off(connection, error)
        raise
    except Exception:
        _put_off(connection, ShopError(_("The reading stopped on a fault of ours.")))
        raise


def _put_off(connection: Connection, error: ShopError) -> None:
    """Even a permanent fault is tried again, as it is often mended in the shop and not here."""
    wait = timedelta(seconds=15 * 2 ** min(connection.failures, 10))
    connection.note(
        due_at=timezone.now() + (LONGEST_WAIT if error.permanent else min(wait, LONGEST_WAIT)),
        failures=connection.failures + 1,
        sync_fault=str(error),
    )
