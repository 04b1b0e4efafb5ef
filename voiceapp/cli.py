"""The `voiceapp` command, which is also `manage.py`."""

import os
import sys
import threading

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line, get_commands
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

EXIT_WITHIN_S = 10


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voiceapp.settings")
    try:
        django.setup()
        if _needs_database(sys.argv[1:]):
            migrate_embedded()
        execute_from_command_line(["voiceapp", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database cannot be used: {error}")
    finally:
        # Python waits for every thread before it exits, and a tool may hang for ever.
        last_resort = threading.Timer(EXIT_WITHIN_S, os._exit, [int(sys.exception() is not None)])
        last_resort.daemon = True
        last_resort.start()


def migrate_embedded() -> None:
    """Create or upgrade the SQLite database. A server's database is its installer's to migrate."""
    if connection.vendor != "sqlite":
        return
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)


def _needs_database(arguments: list[str]) -> bool:
    if not arguments or {"-h", "--help"} & set(arguments):
        return False
    owner = get_commands().get(arguments[0], "")
    return owner.startswith(("voiceapp", "orders", "tools", "django.contrib.auth"))
