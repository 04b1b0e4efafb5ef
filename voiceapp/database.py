"""Querying from async code."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from channels.db import database_sync_to_async
from django.conf import settings

P = ParamSpec("P")
T = TypeVar("T")

_threads = ThreadPoolExecutor(settings.DATABASE_THREADS, thread_name_prefix="database")


async def in_database(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run one whole piece of database work from async code.

    Channels' default puts every consumer's queries on one thread, where a slow one stalls all
    calls. Never await this on the audio path.
    """
    run = database_sync_to_async(work, thread_sensitive=False, executor=_threads)
    return await run(*args, **kwargs)
