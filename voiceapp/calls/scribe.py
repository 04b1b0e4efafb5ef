"""One writer for every call in the process: it masks, tells the board, and saves in batches.

A write for each line of each call would cost more than carrying the audio does.
"""

import logging
import threading
import time
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from queue import Empty, SimpleQueue
from typing import Any

from django.db import close_old_connections, transaction

from tools.masking import mask
from tools.models import ToolConfig, ToolRun
from voiceapp.calls import runs
from voiceapp.calls.control import BOARD
from voiceapp.calls.models import Call, Entry
from voiceapp.database import persistently
from voiceapp.publishing import publish

logger = logging.getLogger(__name__)

GATHER_S = 0.04
SAVE_EVERY_S = 1.0

Row = Entry | ToolRun
Key = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Words:
    """An entry as it was said, before masking."""

    call_id: str
    key: str
    kind: str
    at: datetime
    text: str
    duration_ms: int
    final: bool


@dataclass(frozen=True, slots=True)
class Note:
    subject: Words | ToolRun
    language: str
    secrets: Collection[str]
    save: bool = True  # false for a run that is not finished, or is saved by whoever runs it

    @property
    def key(self) -> Key:
        subject = self.subject
        return (subject.call_id, subject.key) if isinstance(subject, Words) else (subject.id,)


class Scribe:
    def __init__(self) -> None:
        self._inbox: SimpleQueue[Note | Future[None]] = SimpleQueue()
        self._unsaved: dict[Key, Row] = {}
        # The board must not wait for the database, so saving has a thread of its own.
        self._saver = ThreadPoolExecutor(1, thread_name_prefix="scribe-saver")
        threading.Thread(target=self._work, name="scribe", daemon=True).start()

    def note(self, note: Note) -> None:
        self._inbox.put(note)

    def flush(self) -> Future[None]:
        """Resolves once all that was noted before it has been saved, or has failed to be."""
        self._inbox.put(done := Future[None]())
        done.set_running_or_notify_cancel()
        return done

    def _work(self) -> None:
        saved_at = 0.0
        while True:
            mail = self._collect()
            waiting = [each for each in mail if isinstance(each, Future)]
            try:
                self._announce({each.key: each for each in mail if isinstance(each, Note)})
            except Exception:
                logger.exception("Lines of the timeline were lost")
            if waiting or (self._unsaved and time.monotonic() - saved_at >= SAVE_EVERY_S):
                self._saver.submit(_save, list(self._unsaved.values()), waiting)
                self._unsaved, saved_at = {}, time.monotonic()

    def _collect(self) -> list[Note | Future[None]]:
        try:
            first = self._inbox.get(timeout=SAVE_EVERY_S / 2)
        except Empty:
            return []
        time.sleep(GATHER_S)
        return [first, *(self._inbox.get() for _ in range(self._inbox.qsize()))]

    def _announce(self, notes: dict[Key, Note]) -> None:
        news = []
        for key, note in notes.items():
            row, piece = (
                _entry(note.subject, note)
                if isinstance(note.subject, Words)
                else _run(note.subject, note)
            )
            news.append(piece)
            if note.save:
                self._unsaved[key] = row
        if news:
            publish(BOARD, {"type": "calls.news", "news": news})


def _save(rows: list[Row], waiting: list[Future[None]]) -> None:
    try:
        persistently(lambda: _upsert(rows))
    except Exception:
        logger.exception("Lines of the timeline were lost")
    finally:
        close_old_connections()
        for future in waiting:
            future.set_result(None)


def _entry(words: Words, note: Note) -> tuple[Row, dict[str, Any]]:
    text = mask(words.text.replace("\0", ""), note.language, note.secrets)
    fields = {
        "key": words.key[-100:],
        "kind": words.kind,
        "text": text,
        "duration_ms": words.duration_ms,
    }
    news = {
        "call": words.call_id,
        "what": "entry",
        "at": words.at.isoformat(),
        "final": words.final,
    }
    return Entry(call_id=words.call_id, at=words.at, **fields), news | fields


def _run(run: ToolRun, note: Note) -> tuple[Row, dict[str, Any]]:
    run = runs.masked(run, note.language, note.secrets)
    fields = ("name", "state", "arguments", "output", "duration_ms")
    news = {
        "call": str(run.call_id),
        "what": "tool",
        "id": str(run.id),
        "at": run.started_at.isoformat(),
    }
    return run, news | {name: getattr(run, name) for name in fields}


def _upsert(rows: list[Row]) -> None:
    """Rows of a call that has been erased meanwhile are dropped."""
    calls = Call.objects.filter(pk__in={row.call_id for row in rows})
    with transaction.atomic():
        kept = {str(pk) for pk in calls.values_list("pk", flat=True)}
        rows = [row for row in rows if str(row.call_id) in kept]
        Entry.objects.bulk_create(
            [row for row in rows if isinstance(row, Entry)],
            update_conflicts=True,
            unique_fields=["call", "key"],
            update_fields=["text", "duration_ms"],
        )
        tool_runs = [row for row in rows if isinstance(row, ToolRun)]
        configs = ToolConfig.objects.filter(pk__in={run.config_id for run in tool_runs})
        config_ids = set(configs.values_list("pk", flat=True))
        for run in tool_runs:
            run.config_id = run.config_id if run.config_id in config_ids else None
        ToolRun.objects.bulk_create(tool_runs, ignore_conflicts=True)


scribe = Scribe()
