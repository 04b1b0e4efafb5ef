"""Without Redis, a real Celery worker and the sweep run inside the process that holds the calls."""

import threading
import time
from functools import cache

from django.conf import settings

from voiceapp.celery import app

SWEEP_EVERY_S = 60


@cache
def start_embedded_worker() -> None:
    """Safe to repeat, and does nothing where there are workers of their own."""
    if settings.REDIS_URL:
        return
    worker = app.WorkController(
        hostname="embedded",
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
        # The memory broker takes up to two seconds to notice that a busy slot is free again.
        prefetch_multiplier=0,
    )
    threading.Thread(target=worker.start, name="celery", daemon=True).start()


@cache
def start_embedded_sweep() -> None:
    """In place of Celery beat."""

    def sweep_for_ever() -> None:
        while True:
            app.send_task("voiceapp.calls.tasks.sweep", expires=SWEEP_EVERY_S)
            time.sleep(SWEEP_EVERY_S)

    if not settings.REDIS_URL:
        threading.Thread(target=sweep_for_ever, name="sweep", daemon=True).start()
