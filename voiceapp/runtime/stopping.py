"""Graceful shutdown: refuse new calls, let the live ones finish, then stop the server."""

import asyncio
import signal
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings

Drain = Callable[[float], Awaitable[None]]  # ends the live calls, after at most so many seconds

draining = threading.Event()  # this server is stopping, and takes no new call


def stop_on_signals(
    loop: asyncio.AbstractEventLoop, drain: Drain, stop: Callable[[], None]
) -> None:
    """SIGTERM gives calls time to finish. Ctrl-C gives them none."""

    async def drain_and_stop(timeout_s: float) -> None:
        draining.set()
        await drain(timeout_s)
        stop()

    def on_signal(number: int, _frame: Any) -> None:
        timeout_s = settings.DRAIN_SECONDS if number == signal.SIGTERM else 0
        print("Stopping.", file=sys.stderr)
        asyncio.run_coroutine_threadsafe(drain_and_stop(timeout_s), loop)

    signal.signal(signal.SIGTERM, on_signal)
    signal.signal(signal.SIGINT, on_signal)
