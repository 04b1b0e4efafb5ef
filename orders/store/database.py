"""What the ORM lacks: a named lock, and writing many rows without making an object of each."""

import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import connection, models, transaction

from tools.concurrency.leases import WORK

T = TypeVar("T")
Rows = Sequence[Sequence[Any]]

_COURTESY_S = 5
_LONGEST_PAUSE_S = 1  # a batch that took longer was mostly waiting for a shop


@contextmanager
def locked(name: str) -> Iterator[None]:
    """A transaction that waits for any other of its name. On SQLite, every transaction does."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [zlib.crc32(name.encode())])
        yield


def yield_to_writers(batches: Iterable[T]) -> Iterator[T]:
    """Pause between batches for as long as each took, while anyone else is writing to SQLite.

    It has no queue for its one writer: a call that finds it busy only looks again, ever later.
    On one machine the work also shares a process with the calls.
    The heartbeat of the work in hand is nobody else, or it would halve that work's speed.
    """
    last_version, polite_until, began = None, 0.0, 0.0
    for batch in batches:
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                version = cursor.execute("PRAGMA data_version").fetchone()
            if last_version and version != last_version and WORK.beaten_at < began:
                polite_until = time.monotonic() + _COURTESY_S
            last_version = version
            if time.monotonic() < polite_until:
                time.sleep(min(time.monotonic() - began, _LONGEST_PAUSE_S))
        began = time.monotonic()
        yield batch


def analyse(*tables: type[models.Model]) -> None:
    """Until PostgreSQL has looked at a new table, it reads all of it for every batch."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(model._meta.db_table for model in tables)}")


def insert(model: type[models.Model], columns: Sequence[str], rows: Rows) -> None:
    if not rows:
        return
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(columns))
            rows = _adapted(model, columns, rows)
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)


def update(model: type[models.Model], columns: Sequence[str], rows: Rows) -> None:
    """Each row ends with its primary key."""
    if not rows:
        return
    quote = connection.ops.quote_name
    changes = ", ".join(f"{quote(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        statement = f"UPDATE {quote(model._meta.db_table)} SET {changes} WHERE id = %s"
        cursor.executemany(statement, _adapted(model, columns, rows))


def _adapted(model: type[models.Model], columns: Sequence[str], rows: Rows) -> Rows:
    """SQLite keeps times as text, which must be spelled as Django spells them."""
    times = {f.column for f in model._meta.fields if isinstance(f, models.DateTimeField)}
    places = [place for place, column in enumerate(columns) if column in times]
    if not places:
        return rows
    adapt = connection.ops.adapt_datetimefield_value
    adapted = [list(row) for row in rows]
    for row in adapted:
        for place in places:
            row[place] = adapt(row[place])
    return adapted
