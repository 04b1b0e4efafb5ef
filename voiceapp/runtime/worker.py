"""Without Redis, real Celery workers and the sweep run inside the process that holds the calls."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from celery import Celery
from django.conf import settings

from voiceapp.celery import app, new_app, send_job


@cache
def start_embedded_worker() -> None:
    """Safe to repeat, and does nothing where there are workers of their own."""
    if not settings.REDIS_URL:
        # Celery touches the database as it starts, which it may not do on an event loop's thread.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(_start_workers).result()


def _start_workers() -> None:
    _start(app, "tools", threads=settings.TOOL_THREADS)
    # A second worker, so that imports cannot take every thread from callers. Celery keeps the
    # queues to read on the application, so this one needs its own; the memory broker is shared.
    _start(new_app(), "background", threads=2)


def start_embedded_beat() -> None:
    def beat(name: str, every_s: float) -> None:
        while True:
            send_job(name)
            time.sleep(every_s)

    if not settings.REDIS_URL:
        for name, job in app.conf.beat_schedule.items():
            threading.Thread(target=beat, args=[name, job["schedule"]], daemon=True).start()


def _start(celery: Celery, queue: str, *, threads: int) -> None:
    worker = celery.WorkController(
        hostname=queue,
        queues=[queue],
        concurrency=threads,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
        # The memory broker takes up to two seconds to notice that a busy slot is free again.
        prefetch_multiplier=0,
    )
    threading.Thread(target=worker.start, name=f"celery-{queue}", daemon=True).start()
