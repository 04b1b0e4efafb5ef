"""A clip is rendered on a connection of its own, which counts against the account's limit."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

CALLS_PER_CLIP_CONNECTION = 9
RETRY_S = 0.05


@asynccontextmanager
async def clip_connection(provider: str, max_calls: float) -> AsyncIterator[None]:
    """Wait for one of the connections that the provider's calls leave free."""
    free = _free_connections(provider, max_calls)
    while not free.acquire(blocking=False):  # calls and the warm-up have separate event loops
        await asyncio.sleep(RETRY_S)
    try:
        yield
    finally:
        free.release()


@cache
def _free_connections(provider: str, max_calls: float) -> threading.Semaphore:
    return threading.Semaphore(max(1, int(min(max_calls / CALLS_PER_CLIP_CONNECTION, 1000))))
