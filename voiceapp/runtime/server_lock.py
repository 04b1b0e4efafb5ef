"""Without Redis, servers cannot reach each other's calls, so a data directory has only one."""

from functools import cache

from django.conf import settings
from django.core.management.base import CommandError
from filelock import FileLock, Timeout


@cache  # which also keeps the lock from being collected, and so released
def lock_out_other_servers() -> FileLock | None:
    """Hold the lock until this process ends. The system frees it, even after SIGKILL."""
    if settings.REDIS_URL:
        return None
    lock = FileLock(settings.DATA_DIR / "server.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Another server is already running on {settings.DATA_DIR}. Stop it, or give this one "
            "its own VOICEAPP_DATA_DIR. Servers can share their calls only through REDIS_URL."
        ) from None
    return lock
