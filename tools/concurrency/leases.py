"""Telling work that goes on from work whose process has died, by a heartbeat in its row."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.db import Error, connection
from django.db.models import F, Model, QuerySet
from django.utils import timezone

M = TypeVar("M", bound=Model)

MISSED_BEATS = 3
PROBE_EVERY_S = 1.0


@dataclass
class Lease:
    field: str  # holds the time of the last heartbeat
    beat_s: float
    beaten_at: float = 0.0  # this process's latest beat, by `time.monotonic`

    def stale_before(self) -> datetime:
        return timezone.now() - timedelta(seconds=MISSED_BEATS * self.beat_s)

    def lapsed(self, rows: QuerySet[M]) -> QuerySet[M]:
        """The rows whose holder is dead. If any is stale, finding out takes a few beats.

        A living holder also falls silent while the database is down or busy. So a row must stay
        stale through a stretch in which our own writes to it all go through promptly.
        """
        stale = rows.filter(**{f"{self.field}__lt": self.stale_before()})
        with suppress(Error):
            if not stale.exists():
                return rows.none()
            watch_until = time.monotonic() + MISSED_BEATS * self.beat_s
            while (began := time.monotonic()) < watch_until:
                time.sleep(min(PROBE_EVERY_S, self.beat_s))
                still_stale = stale.update(**{self.field: F(self.field)})
                if not still_stale or time.monotonic() - began > 2 * PROBE_EVERY_S:
                    return rows.none()
            return stale
        return rows.none()

    def release_lapsed(self, rows: QuerySet[M]) -> list[int]:
        """Free the rows of dead holders for another to claim, and return their keys."""
        lapsed = self.lapsed(rows)
        keys = lapsed.values_list("pk", flat=True)
        return [pk for pk in keys if lapsed.filter(pk=pk).update(**{self.field: None})]

    @contextmanager
    def kept(self, row: QuerySet[Any]) -> Iterator[None]:
        """Beat for a row that has just been claimed, and free it at the end."""
        row, over = row.exclude(**{self.field: None}), threading.Event()

        def beat() -> None:
            while not over.wait(self.beat_s):
                with suppress(Error), closing(connection):
                    row.update(**{self.field: timezone.now()})
                    self.beaten_at = time.monotonic()

        (beating := threading.Thread(target=beat, name="lease", daemon=True)).start()
        try:
            yield
        finally:
            over.set()
            beating.join()  # a beat in flight would outlive the work, and could land on a new claim
            row.update(**{self.field: None})


WORK = Lease("worked_at", beat_s=2)  # on an import, or a document that is being indexed
