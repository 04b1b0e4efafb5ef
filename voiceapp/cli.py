"""The `voiceapp` command, which is also `manage.py`."""

import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voiceapp.settings")
    django.setup()
    if _needs_database(sys.argv[1:]):
        from voiceapp.database import migrate_embedded

        migrate_embedded()
    execute_from_command_line(sys.argv)


def _needs_database(arguments: list[str]) -> bool:
    if not arguments or {"-h", "--help"} & set(arguments):
        return False
    owner = get_commands().get(arguments[0], "")
    return owner.startswith(("voiceapp", "orders", "tools", "django.contrib.auth"))
