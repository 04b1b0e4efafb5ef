"""Checks of the data directory, database, keys and task queue."""

import shutil
import tempfile
from collections.abc import Iterator
from datetime import timedelta

import redis
from cryptography.fernet import Fernet
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection
from django.utils import timezone

from tools.fields import EncryptedTextField
from voiceapp.calls.models import Call
from voiceapp.celery import app
from voiceapp.doctor.findings import Finding, fault, ok, warning
from voiceapp.runtime.database import pending_migrations

MIN_FREE_MB = 200
MIN_KEY_CHARS = 32
REDIS_TIMEOUT_S = 3
WORKERS_ANSWER_IN_S = 2
SWEPT_WITHIN = timedelta(minutes=5)


def data_directory() -> Iterator[Finding]:
    try:
        tempfile.TemporaryFile(dir=settings.DATA_DIR).close()
    except OSError as error:
        yield fault(
            f"{settings.DATA_DIR} cannot be written to ({error.strerror}). "
            "Give it to this user, or set VOICEAPP_DATA_DIR."
        )
        return
    free_mb = shutil.disk_usage(settings.DATA_DIR).free // 1_000_000
    if free_mb < MIN_FREE_MB:
        yield warning(f"{settings.DATA_DIR} has only {free_mb} MB free. Make room on its disk.")
    else:
        yield ok(f"Data is kept in {settings.DATA_DIR}.")


def database() -> Iterator[Finding]:
    try:
        pending = pending_migrations()
    except DatabaseError as error:
        yield fault(
            f"{connection.display_name} cannot be used ({_first_line(error)}). "
            "Check DATABASE_URL, and that the database is running."
        )
        return
    if pending:
        yield fault(f"The database lacks {pending} of its migrations. Run `voiceapp migrate`.")
    else:
        yield ok(f"{connection.display_name} is up to date.")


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
        _read_every_secret()
    except ValueError:
        yield fault(
            "VOICEAPP_ENCRYPTION_KEY must be 32 bytes in base64: `openssl rand -base64 32`."
        )
    except ImproperlyConfigured as error:
        yield fault(str(error))
    else:
        yield ok("Every stored secret can be read.")
    if settings.REDIS_URL and _is_generated("encryption", settings.ENCRYPTION_KEYS[0]):
        yield warning(
            f"The keys are in {settings.DATA_DIR / 'keys'}. Servers and workers that do not share "
            "it need them as VOICEAPP_SECRET_KEY, VOICEAPP_ENCRYPTION_KEY and "
            "VOICEAPP_IDENTITY_KEY."
        )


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


def _read_every_secret() -> None:
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, EncryptedTextField):
                list(model._default_manager.values_list(field.name))


def _is_generated(name: str, key: str) -> bool:
    stored = settings.DATA_DIR / "keys" / name
    return stored.exists() and stored.read_text().strip() == key


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".")
