"""The state of the database, and querying it from async code and through a restart."""

import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import ParamSpec, TypeVar

from channels.db import database_sync_to_async
from django.conf import settings
from django.db import (
    DatabaseError,
    Error,
    InterfaceError,
    OperationalError,
    close_old_connections,
    connection,
)
from django.db.migrations.executor import MigrationExecutor

P = ParamSpec("P")
T = TypeVar("T")

DATABASE_DOWN = (OperationalError, InterfaceError)  # what a query raises while the database is down
RETRY_FOR_S = 60
WIPE_WAIT_S = 0.5  # writers wait as long as a wipe does

_threads = ThreadPoolExecutor(settings.DATABASE_THREADS, thread_name_prefix="database")


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


async def in_database(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run one whole piece of database work from async code.

    Channels' default puts every consumer's queries on one thread, where a slow one stalls all
    calls. Never await this on the audio path.
    """
    run = database_sync_to_async(work, thread_sensitive=False, executor=_threads)
    return await run(*args, **kwargs)


def retry_while_down(work: Callable[[], T]) -> T:
    """For a write that must not be lost and is safe to repeat. It keeps its thread meanwhile."""
    give_up_at = time.monotonic() + RETRY_FOR_S
    while time.monotonic() < give_up_at:
        try:
            return work()
        except DATABASE_DOWN:
            close_old_connections()
            time.sleep(1)
    return work()


def is_reachable() -> bool:
    return _answers("SELECT 1")


def is_in_place() -> bool:
    """Whether it answers, has its tables, and is in the file that this server started with.

    SQLite goes on using a deleted file through open connections, and makes a new one for others.
    """
    return _file() == original_file() and _answers("SELECT 1 FROM django_migrations LIMIT 1")


@cache
def original_file() -> int | None:
    return _file()


def _file() -> int | None:
    """The inode of SQLite's file, if there is one."""
    with suppress(OSError):
        if connection.vendor == "sqlite":
            return Path(connection.settings_dict["NAME"]).stat().st_ino
    return None


def _answers(query: str) -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute(query)
    except Error:
        return False
    return True


def check_integrity() -> None:
    """Raise `DatabaseError` if SQLite's file is damaged. It reads every page and index."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor, connection.wrap_database_errors:
            (verdict,) = cursor.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise DatabaseError(verdict.splitlines()[-1])


def wipe_deleted() -> None:
    """Leave no copy of deleted or replaced rows in SQLite's files. Call it after the commit.

    `secure_delete` zeroes them in the database, and this empties the write-ahead log, which keeps
    old pages. If a long query is in the way, the next sweep does it.
    """
    if connection.vendor == "sqlite":
        file = connection.settings_dict["NAME"]
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(file, WIPE_WAIT_S)) as own:
            own.execute("PRAGMA wal_checkpoint(TRUNCATE)")
