"""One writer for every call in the process: it masks, tells the board, and saves in batches.

A write for each entry of each call would cost more than carrying the audio does.
"""

import logging
import threading
import time
from collections.abc import Collection, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from django.db import close_old_connections, transaction

from tools.masking import mask
from tools.models import ToolConfig, ToolRun
from tools.registry import Json
from voiceapp.calls.live.control import BOARD
from voiceapp.calls.models import Call, Entry
from voiceapp.calls.tool_runs import saved_runs
from voiceapp.runtime.database import retry_while_down
from voiceapp.runtime.publishing import publish

logger = logging.getLogger(__name__)

GATHER_S = 0.04
SAVE_EVERY_S = 1.0

Row = Entry | ToolRun


@dataclass(frozen=True, slots=True)
class Note:
    row: Row  # not yet masked, and a copy that nothing else holds
    language: str
    secrets: Collection[str]
    final: bool  # what is not is only for the board

    @property
    def key(self) -> Hashable:
        return (self.row.call_id, self.row.key) if isinstance(self.row, Entry) else self.row.id


class TimelineWriter:
    def __init__(self) -> None:
        self._inbox: SimpleQueue[Note | Future[None]] = SimpleQueue()
        self._unsaved: dict[Hashable, Row] = {}
        # The board must not wait for the database, so saving has a thread of its own.
        self._saver = ThreadPoolExecutor(1, thread_name_prefix="timeline-saver")
        threading.Thread(target=self._work, name="timeline-writer", daemon=True).start()

    def note(self, note: Note) -> None:
        self._inbox.put(note)

    def flush(self) -> Future[None]:
        """Resolves once all that was noted before it has been saved, or has failed to be."""
        done = Future[None]()
        done.set_running_or_notify_cancel()
        self._inbox.put(done)
        return done

    def _work(self) -> None:
        saved_at = 0.0
        while True:
            batch = self._collect()
            latest = {each.key: each for each in batch if isinstance(each, Note)}
            if news := list(filter(None, map(self._take, latest.values()))):
                publish(BOARD, {"type": "calls.news", "news": news})
            waiting = [each for each in batch if isinstance(each, Future)]
            if waiting or (self._unsaved and time.monotonic() - saved_at >= SAVE_EVERY_S):
                close_old_connections()  # masking may have asked whether a number is an order's
                self._saver.submit(_save, list(self._unsaved.values()), waiting)
                self._unsaved, saved_at = {}, time.monotonic()

    def _collect(self) -> list[Note | Future[None]]:
        try:
            first = self._inbox.get(timeout=SAVE_EVERY_S / 2)
        except Empty:
            return []
        time.sleep(GATHER_S)
        return [first, *(self._inbox.get() for _ in range(self._inbox.qsize()))]

    def _take(self, note: Note) -> Json | None:
        """Mask a row, keep it to be saved, and return it as news for the board."""
        try:
            row = _masked(note)
        except Exception:
            logger.exception("An entry could not be masked", extra={"call": note.row.call_id})
            return None
        if note.final:
            self._unsaved[note.key] = row
        if isinstance(row, Entry):
            news = {"what": "entry", "at": row.at.isoformat(), "final": note.final}
            fields = ["key", "kind", "text", "duration_ms"]
        else:
            news = {"what": "tool", "at": row.started_at.isoformat(), "id": str(row.id)}
            fields = ["name", "state", "arguments", "output", "duration_ms"]
        return {"call": str(row.call_id), **news, **{name: getattr(row, name) for name in fields}}


def _masked(note: Note) -> Row:
    if isinstance(note.row, ToolRun):
        return saved_runs.masked(note.row, note.language, note.secrets)
    note.row.text = mask(note.row.text.replace("\0", ""), note.language, note.secrets)
    return note.row


def _save(rows: list[Row], waiting: list[Future[None]]) -> None:
    try:
        retry_while_down(lambda: _upsert(rows))
    except Exception:
        logger.exception("Entries of the timeline were lost")
    finally:
        close_old_connections()
        for future in waiting:
            future.set_result(None)


@transaction.atomic
def _upsert(rows: list[Row]) -> None:
    """Meanwhile a call may have been erased, or a tool deleted."""
    calls = Call.objects.filter(pk__in={row.call_id for row in rows})
    kept = set(calls.values_list("pk", flat=True))
    Entry.objects.bulk_create(
        [row for row in rows if isinstance(row, Entry) and row.call_id in kept],
        update_conflicts=True,
        unique_fields=["call", "key"],
        update_fields=["text", "duration_ms"],
    )
    if tool_runs := [row for row in rows if isinstance(row, ToolRun) and row.call_id in kept]:
        configs = set(ToolConfig.objects.values_list("pk", flat=True))
        for run in tool_runs:
            run.config_id = run.config_id if run.config_id in configs else None
        # A run that is there already was saved by whoever ran it, who knows best how it ended.
        ToolRun.objects.bulk_create(
            tool_runs, update_conflicts=True, unique_fields=["id"], update_fields=["arguments"]
        )


writer = TimelineWriter()
