"""Checks of the data directory, database, keys and task queue."""

import shutil
from collections.abc import Iterator
from datetime import timedelta

import redis
from cryptography.fernet import Fernet
from django.conf import settings
from django.db import DatabaseError, OperationalError, connection
from django.utils import timezone

from tools.fields import BAD_KEY, KEY_LOST, with_unreadable_secrets
from voiceapp.calls.models import Call
from voiceapp.celery import app
from voiceapp.doctor.findings import Finding, fault, ok, warning
from voiceapp.runtime.database import check_integrity, pending_migrations
from voiceapp.runtime.disk import disk_problem
from voiceapp.runtime.keys import MIN_KEY_CHARS, loss_notice

MIN_FREE_MB = 200
REDIS_TIMEOUT_S = 3
WORKERS_ANSWER_IN_S = 2
SWEPT_WITHIN = timedelta(minutes=5)


def data_directory() -> Iterator[Finding]:
    if problem := disk_problem():
        yield fault(problem)
        return
    free_mb = shutil.disk_usage(settings.DATA_DIR).free // 1_000_000
    if free_mb < MIN_FREE_MB:
        yield warning(f"{settings.DATA_DIR} has only {free_mb} MB free. Make room on its disk.")
    else:
        yield ok(f"Data is kept in {settings.DATA_DIR}.")


def database() -> Iterator[Finding]:
    try:
        check_integrity()
        pending = pending_migrations()
    except DatabaseError as error:
        yield fault(
            f"{connection.display_name} cannot be used ({_first_line(error)}). {_remedy(error)}"
        )
        return
    if pending:
        yield fault(f"The database lacks {pending} of its migrations. Run `voiceapp migrate`.")
    else:
        yield ok(f"{connection.display_name} is up to date.")


def _remedy(error: DatabaseError) -> str:
    if connection.vendor != "sqlite":
        return "Check DATABASE_URL, and that the database is running."
    file = connection.settings_dict["NAME"]
    if isinstance(error, OperationalError):  # which SQLite does not raise for a damaged file
        return f"Check that {file} can be written, and that no other program has locked it."
    return f"{file} is damaged. Stop every process, and restore a backup into an empty directory."


def signing_keys() -> Iterator[Finding]:
    signing = {"SECRET": settings.SECRET_KEY, "IDENTITY": min(settings.IDENTITY_KEYS, key=len)}
    for name, key in signing.items():
        if len(key) < MIN_KEY_CHARS:
            yield fault(
                f"VOICEAPP_{name}_KEY could be guessed. "
                f"Make it {MIN_KEY_CHARS} or more random characters: `openssl rand -base64 32`."
            )


def encryption_keys() -> Iterator[Finding]:
    try:
        for key in settings.ENCRYPTION_KEYS:
            Fernet(key)
    except ValueError:
        yield fault(BAD_KEY)
    if settings.REDIS_URL and _is_generated("encryption", settings.ENCRYPTION_KEYS[0]):
        yield warning(
            f"The keys are in {settings.DATA_DIR / 'keys'}. Servers and workers that do not share "
            "it need them as VOICEAPP_SECRET_KEY, VOICEAPP_ENCRYPTION_KEY and "
            "VOICEAPP_IDENTITY_KEY."
        )


def lost_keys() -> Iterator[Finding]:
    in_use = {
        "secret": settings.SECRET_KEY,
        "encryption": settings.ENCRYPTION_KEYS[0],
        "identity": settings.IDENTITY_KEYS[0],
    }
    for name, key in in_use.items():
        if notice := loss_notice(settings.DATA_DIR / "keys" / name, key):
            yield warning(notice)


def secrets() -> Iterator[Finding]:
    if names := with_unreadable_secrets():
        yield from (fault(f"The {name}: {KEY_LOST}") for name in names)
    else:
        yield ok("Every stored secret can be read.")


def queue() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        yield ok("There is no REDIS_URL, so the one server process runs its own worker.")
        return
    try:
        timeouts = {"socket_timeout": REDIS_TIMEOUT_S, "socket_connect_timeout": REDIS_TIMEOUT_S}
        with redis.from_url(settings.REDIS_URL, **timeouts) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        yield fault(
            f"Redis cannot be used ({_first_line(error)}). Check REDIS_URL, and that it is running."
        )
        return
    workers = app.control.inspect(timeout=WORKERS_ANSWER_IN_S).active_queues() or {}
    for name in settings.CELERY_TASK_QUEUES:
        if any(each["name"] == name for queues in workers.values() for each in queues):
            yield ok(f"A worker takes the {name} queue from Redis.")
        else:
            yield fault(f"No worker takes the {name} queue. Run `celery -A voiceapp worker`.")


def sweep() -> Iterator[Finding]:
    """Celery beat cannot be pinged, but stale live calls show that it is not running."""
    dead = Call.objects.filter(state__in=Call.LIVE, seen_at__lt=timezone.now() - SWEPT_WITHIN)
    if settings.REDIS_URL and dead.exists():
        yield fault("Calls of a stopped server are still open. Run `celery -A voiceapp beat`.")


def _is_generated(name: str, key: str) -> bool:
    stored = settings.DATA_DIR / "keys" / name
    return stored.exists() and stored.read_text().strip() == key


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".")
