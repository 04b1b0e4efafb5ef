"""The threads on which every call's models run, one a core, the most urgent job first.

A job's urgency is the moment at which its caller would notice that it is missing. So a caller who
waits in silence goes before the fourth sentence of an answer whose first is still being played.
"""

import asyncio
import itertools
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from queue import PriorityQueue
from typing import Any, TypeVar

T = TypeVar("T")

COUNT = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_jobs: PriorityQueue[tuple[float, int, Future[Any], Callable[[], Any]]] = PriorityQueue()
_arrivals = itertools.count()


async def run(job: Callable[[], T], *, due: float) -> T:
    """`due` is on the monotonic clock. Cancelled before it starts, the job never runs."""
    _start()
    future: Future[T] = Future()
    _jobs.put((due, next(_arrivals), future, job))
    return await asyncio.wrap_future(future)


@cache
def _start() -> None:
    for _ in range(COUNT):
        threading.Thread(target=_work, name="speech", daemon=True).start()


def _work() -> None:
    while True:
        _, _, future, job = _jobs.get()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
