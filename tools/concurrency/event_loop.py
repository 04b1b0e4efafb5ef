"""An event loop on a thread of its own, for synchronous code that has async work to run."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings

_loop: asyncio.AbstractEventLoop | None = None
_lock = threading.Lock()


def background_loop() -> asyncio.AbstractEventLoop:
    """Started on first use. It lasts as long as the process, so its connections can be reused."""
    global _loop
    with _lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            # Names are looked up there. By default, a few lookups that hang would stop all others.
            _loop.set_default_executor(ThreadPoolExecutor(settings.TOOL_THREADS, "lookup"))
            threading.Thread(target=_loop.run_forever, name="event-loop", daemon=True).start()
        return _loop
