"""What one tool may occupy of a process's threads and database connections.

A thread cannot be killed, so a tool that hangs keeps what it has. The pools are many shares wide,
and a tool that has used up its share is refused, so the others still start at once.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.conf import settings
from django.db import connection

running_as: ContextVar[str] = ContextVar("running_as", default="")  # for the database backend

_running: Counter[str] = Counter()
_lock = threading.Lock()


class ShareUsedUp(Exception):
    """Nothing was started. Its text is for staff."""


@contextmanager
def share_of(name: str) -> Iterator[None]:
    """Count this thread, and the database connection that it uses, against `name`."""
    with _lock:
        if _running[name] >= settings.RUNS_PER_TOOL:
            raise ShareUsedUp(f"Not started: {_running[name]} earlier runs have not finished.")
        _running[name] += 1
    token = running_as.set(name)
    try:
        if connection.vendor == "postgresql" and not connection.in_atomic_block:
            connection.close()  # back to the pool, until the next query
        yield
    finally:
        running_as.reset(token)
        with _lock:
            _running[name] -= 1
