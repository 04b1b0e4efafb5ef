"""The threads on which every call's models run, one a core, the most urgent job first.

A job's urgency is the moment at which its caller would notice that it is missing. So a caller who
waits in silence goes before the fourth sentence of an answer whose first is still being played.
"""

import asyncio
import itertools
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import PriorityQueue
from typing import Any, TypeVar

T = TypeVar("T")

COUNT = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_jobs: PriorityQueue[tuple[float, int, Future[Any], Callable[[], Any]]] = PriorityQueue()
_arrivals = itertools.count()
# Python waits for these as it exits. A daemon thread killed inside a model aborts the process.
_threads = ThreadPoolExecutor(COUNT, thread_name_prefix="speech")


async def run(job: Callable[[], T], *, due: float) -> T:
    """`due` is on the monotonic clock. Cancelled before it starts, the job never runs."""
    future: Future[T] = Future()
    _jobs.put((due, next(_arrivals), future, job))
    _threads.submit(_run_most_urgent)
    return await asyncio.wrap_future(future)


def _run_most_urgent() -> None:
    _, _, future, job = _jobs.get()
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)


async def load(job: Callable[[], T]) -> T:
    """For a job that may wait seconds for a model to load or train. It gets a thread of its own,
    since a few such jobs would otherwise fill the pool on which live calls choose their replies.
    """
    thread = ThreadPoolExecutor(1, thread_name_prefix="loading")
    loading = asyncio.wrap_future(thread.submit(job))
    thread.shutdown(wait=False)
    return await loading
