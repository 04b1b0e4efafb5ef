"""One writer for every call in the process: it tells the board, and saves in batches.

A write for each entry of each call would cost more than carrying the audio does.
"""

import logging
import threading
import time
from collections.abc import Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from queue import Empty, SimpleQueue

from django.db import close_old_connections, connections, transaction

from tools.models import ToolConfig, ToolRun
from voiceapp.calls.live.control import BOARD
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.record.masked_record import Changes, MaskedRecord, Row
from voiceapp.runtime.database import DATABASE_DOWN, is_reachable, retry_while_down, wipe_deleted
from voiceapp.runtime.publishing import publish

logger = logging.getLogger(__name__)

GATHER_S = 0.04
SAVE_EVERY_S = 1.0


class TimelineWriter:
    def __init__(self) -> None:
        self._inbox: SimpleQueue[MaskedRecord | Future[None]] = SimpleQueue()
        # The board must not wait for the database, so saving has a thread of its own.
        self._saver = ThreadPoolExecutor(1, thread_name_prefix="timeline-saver")
        self._unsaved: dict[Hashable, Row] = {}  # the saver's, while the database is down
        threading.Thread(target=self._work, name="timeline-writer", daemon=True).start()

    def look_at(self, record: MaskedRecord) -> None:
        self._inbox.put(record)

    def flush(self) -> Future[None]:
        """Resolves once all that was noted before it has been saved, or has failed to be."""
        done = Future[None]()
        done.set_running_or_notify_cancel()
        self._inbox.put(done)
        return done

    def _work(self) -> None:
        saved_at, changes = 0.0, Changes()
        while True:
            batch = self._collect()
            for record in dict.fromkeys(each for each in batch if isinstance(each, MaskedRecord)):
                record.collect(changes)
            if changes.news:
                publish(BOARD, {"type": "calls.news", "news": changes.news})
                changes.news = []
            waiting = [each for each in batch if isinstance(each, Future)]
            if waiting or (changes.rows and time.monotonic() - saved_at >= SAVE_EVERY_S):
                connections.close_all()  # masking may have asked whether a number is an order's
                self._saver.submit(self._save, changes, waiting)
                saved_at, changes = time.monotonic(), Changes()

    def _collect(self) -> list[MaskedRecord | Future[None]]:
        try:
            first = self._inbox.get(timeout=SAVE_EVERY_S / 2)
        except Empty:
            return []
        time.sleep(GATHER_S)
        return [first, *(self._inbox.get() for _ in range(self._inbox.qsize()))]

    def _save(self, changes: Changes, waiting: list[Future[None]]) -> None:
        """Rows outlast an outage of any length. No call starts during one, so they stay few."""
        rows, self._unsaved = self._unsaved | changes.rows, {}
        try:
            _save_all_that_can_be(list(rows.values()))
            if changes.hides_more:
                wipe_deleted()
        except DATABASE_DOWN:
            close_old_connections()
            if is_reachable():  # so these rows are at fault, and would hold up all others
                logger.exception("Entries of the timeline were lost")
            else:
                self._unsaved = rows
                self._saver.submit(self._save, Changes(), [])
        finally:
            for future in waiting:
                future.set_result(None)
            close_old_connections()


def _save_all_that_can_be(rows: list[Row]) -> None:
    """A batch that is refused is halved, until only the row at fault is lost."""
    try:
        retry_while_down(partial(_upsert, rows))
    except DATABASE_DOWN:
        raise
    except Exception:
        if len(rows) > 1:
            _save_all_that_can_be(rows[: len(rows) // 2])
            _save_all_that_can_be(rows[len(rows) // 2 :])
        else:
            logger.exception("An entry could not be saved", extra={"call": rows[0].call_id})


@transaction.atomic
def _upsert(rows: list[Row]) -> None:
    """Meanwhile a call may have been erased, or a tool deleted."""
    calls = Call.objects.filter(pk__in={row.call_id for row in rows}).order_by("pk")
    kept = set(calls.select_for_update(no_key=True).values_list("pk", flat=True))
    entries = [row for row in rows if isinstance(row, Entry) and row.call_id in kept]
    for entry in entries:
        entry.pk = None  # an attempt that was rolled back leaves one
    Entry.objects.bulk_create(
        entries,
        update_conflicts=True,
        unique_fields=["call", "key"],
        update_fields=["text", "duration_ms"],
    )
    if runs := [row for row in rows if isinstance(row, ToolRun) and row.call_id in kept]:
        _upsert_runs(runs)


def _upsert_runs(runs: list[ToolRun]) -> None:
    configs = set(ToolConfig.objects.values_list("pk", flat=True))
    saved = ToolRun.objects.select_for_update().only("state", "output")
    earlier = saved.in_bulk([run.pk for run in runs])
    for run in runs:
        run.config_id = run.config_id if run.config_id in configs else None
        # A run that is there already was saved by whoever ran it, who knows best how it ended.
        if run.pk in earlier and earlier[run.pk].state != run.state:
            run.output = earlier[run.pk].output
    ToolRun.objects.bulk_create(
        runs, update_conflicts=True, unique_fields=["id"], update_fields=["arguments", "output"]
    )


writer = TimelineWriter()
