"""Celery's in-memory broker, but a worker blocks on its queue instead of polling it."""

from typing import Any

from django.conf import settings
from kombu.transport import memory


class Transport(memory.Transport):
    class Channel(memory.Channel):
        def _get(self, queue: str, timeout: float | None = None) -> Any:
            # A worker reads one queue of tasks. Blocking on its control queue would delay them.
            return self._queue_for(queue).get(block=queue in settings.CELERY_TASK_QUEUES, timeout=1)
