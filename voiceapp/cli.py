"""The `voiceapp` command, which is also `manage.py`."""

import os
import sys
import threading
from contextlib import nullcontext

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line, get_commands
from django.db import DatabaseError, connection
from filelock import FileLock

EXIT_WITHIN_S = 10


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voiceapp.settings")
    try:
        django.setup()
        _run(sys.argv[1:])
    except (ImproperlyConfigured, PermissionError) as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database cannot be used: {error}")
    finally:
        # Python waits for every thread before it exits, and a tool may hang for ever.
        last_resort = threading.Timer(EXIT_WITHIN_S, os._exit, [int(sys.exception() is not None)])
        last_resort.daemon = True
        last_resort.start()


def _run(arguments: list[str]) -> None:
    # Two processes that migrated together would both try to make the same tables.
    migrating = FileLock(settings.DATA_DIR / "migrate.lock")
    if _needs_database(arguments) and connection.vendor == "sqlite":
        with migrating:
            _upgrade_embedded()
    with migrating if arguments[:1] == ["migrate"] else nullcontext():
        execute_from_command_line(["voiceapp", *arguments])


def _upgrade_embedded() -> None:
    """Create or upgrade the SQLite database. A server's database is its installer's to migrate."""
    # Models can be imported only once Django is set up.
    from voiceapp.ready_made.installing import install
    from voiceapp.runtime.database import pending_migrations

    if pending_migrations():
        call_command("migrate", verbosity=0)
    else:
        install()  # a release may change wording and no table


def _needs_database(arguments: list[str]) -> bool:
    if not arguments or {"-h", "--help"} & set(arguments):
        return False
    owner = get_commands().get(arguments[0], "")
    return owner.startswith(("voiceapp", "orders", "tools", "django.contrib.auth"))
