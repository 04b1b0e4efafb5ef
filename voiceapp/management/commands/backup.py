import os
import sqlite3
import tarfile
import tempfile
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connection


class Command(BaseCommand):
    help = "Saves the embedded database, uploads and keys, to be unpacked as a data directory."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.tar.gz")

    def handle(self, *, file: Path, **_: Any) -> None:
        try:
            # It holds the keys, so only its owner may read it. O_EXCL keeps an older backup.
            descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except OSError as error:
            raise CommandError(f"{file} cannot be made: {error.strerror}.") from None
        with (
            os.fdopen(descriptor, "wb") as out,
            tarfile.open(mode="w:gz", fileobj=out, compresslevel=1) as archive,
        ):
            if connection.vendor == "sqlite":
                _add_database(archive)
            else:
                self.stderr.write("The database is not in this file: save it with pg_dump.")
            for folder in (settings.MEDIA_ROOT, settings.DATA_DIR / "keys"):
                if folder.exists():
                    archive.add(folder, folder.name)
        self.stdout.write(f"Saved {file}.")


def _add_database(archive: tarfile.TarFile) -> None:
    """SQLite's own backup gives a consistent copy during calls, unlike copying the file."""
    connection.ensure_connection()
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        copy = Path(folder, "voiceapp.sqlite3")
        with closing(sqlite3.connect(copy)) as target:
            connection.connection.backup(target)
        archive.add(copy, copy.name)
