"""The `voiceapp` command, which is also `manage.py`."""

import gc
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line, get_commands
from django.db import DatabaseError, connection
from filelock import FileLock

# Celery will put the working directory first on the path, and a shop may have its own `orders`.
import orders  # noqa: F401
from tools.fields import with_unreadable_secrets
from voiceapp.runtime import data_directory
from voiceapp.runtime.disk import disk_problem

EXIT_WITHIN_S = 10
# On a new installation these would report success, and so hide a mistyped data directory.
NEED_AN_INSTALLATION = {
    "backup",
    "doctor",
    "export_cases",
    "export_orders",
    "export_tools",
    "reencrypt",
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voiceapp.settings")
    arguments = sys.argv[1:]
    try:
        with _installation_for(arguments) as may_install:
            _set_up_django()
            _run(arguments, may_install)
        sys.stdout.flush()
    except BrokenPipeError:  # whatever read the output, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
        sys.exit(128 + signal.SIGPIPE)
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database cannot be used: {error}\n{disk_problem()}".strip())
    finally:
        # Python waits for every thread before it exits, and a tool may hang for ever.
        last_resort = threading.Timer(EXIT_WITHIN_S, os._exit, [int(sys.exception() is not None)])
        last_resort.daemon = True
        last_resort.start()


def _set_up_django() -> None:
    """What the imports make is never garbage. Looking for it there took a fifth of the start."""
    gc.disable()
    try:
        django.setup()
    finally:
        gc.freeze()
        gc.set_threshold(10_000)
        gc.enable()


@contextmanager
def _installation_for(arguments: list[str]) -> Iterator[bool]:
    """Loading the settings makes the data directory and its keys, so this comes first.

    Gives whether the command may make a lasting installation where there is none.
    """
    command = arguments[0] if arguments else ""
    is_installed = data_directory.is_installed()
    if is_installed or command not in NEED_AN_INSTALLATION:
        yield not is_installed
        return
    absent = f"There is no installation in {data_directory.location()}."
    if data_directory.has_been_used(data_directory.location()):
        absent += (
            " Its database is missing or empty: if it had one, stop every process, and restore "
            "a backup into an empty directory."
        )
    # These only look at a set-up, so they can be tried before anything is installed.
    is_a_trial = command == "export_tools" or "--live" in arguments
    is_a_trial |= command == "doctor" and data_directory.is_new()
    if is_a_trial and not os.environ.get("DATABASE_URL"):
        print(f"{absent} What follows is for a new, temporary one.", file=sys.stderr)
    elif not _asks_for_help(arguments):
        sys.exit(
            f"{absent} Check VOICEAPP_DATA_DIR and DATABASE_URL, or make one with "
            "`voiceapp migrate`."
        )
    with tempfile.TemporaryDirectory(prefix="voiceapp-") as folder:
        os.environ["VOICEAPP_DATA_DIR"] = folder
        yield False


def _run(arguments: list[str], may_install: bool) -> None:
    command = arguments[0] if arguments else ""
    # Two processes that migrated together would both try to make the same tables.
    migrating = FileLock(settings.DATA_DIR / data_directory.MIGRATION_LOCK)
    if _needs_database(arguments):
        # A backup saves the database as it finds it, and `doctor` reports what is wrong itself.
        if connection.vendor == "sqlite" and command != "backup":
            with (
                suppress(DatabaseError, OSError) if command == "doctor" else nullcontext(),
                migrating,
            ):
                _upgrade_embedded()
        if command != "doctor":
            _report_unreadable_secrets()
    # Before the command, which may never end, or else after it: `migrate` makes the database.
    is_reported = may_install and _report_new_installation()
    with migrating if command == "migrate" else nullcontext():
        execute_from_command_line(["voiceapp", *arguments])
    if may_install and not is_reported:
        _report_new_installation()


def _report_new_installation() -> bool:
    if is_made := data_directory.is_installed():
        print(
            f"A new installation was made in {data_directory.location()}. "
            "If you meant to use an existing one, check VOICEAPP_DATA_DIR.",
            file=sys.stderr,
        )
    return is_made


def _report_unreadable_secrets() -> None:
    with suppress(DatabaseError):  # the command will say so, if it matters
        if names := with_unreadable_secrets():
            print(
                "These are off, as their secrets were stored under another encryption key: "
                f"{', '.join(names)}. Restore that key, or type the secrets again in the admin.",
                file=sys.stderr,
            )


def _upgrade_embedded() -> None:
    """Create or upgrade the SQLite database. A server's database is its installer's to migrate."""
    # Models can be imported only once Django is set up.
    from voiceapp.ready_made.installing import install
    from voiceapp.runtime.database import pending_migrations

    if pending_migrations():
        call_command("migrate", verbosity=0)
    else:
        install()  # a release may change wording and no table


def _asks_for_help(arguments: list[str]) -> bool:
    return bool({"-h", "--help"} & set(arguments))


def _needs_database(arguments: list[str]) -> bool:
    if not arguments or _asks_for_help(arguments):
        return False
    owner = get_commands().get(arguments[0], "")
    return owner.startswith(("voiceapp", "orders", "tools", "django.contrib.auth"))
