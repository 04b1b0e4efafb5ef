import gzip
import os
import sqlite3
import tarfile
import tempfile
import zlib
from argparse import ArgumentParser
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connection

from voiceapp.runtime.data_directory import DATABASE_FILE


class Command(BaseCommand):
    help = "Saves the embedded database, uploads and keys, to be unpacked as a data directory."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.tar.gz")

    def handle(self, *, file: Path, **_: Any) -> None:
        if os.path.lexists(file):
            raise CommandError(f"{file} cannot be made: File exists.")
        try:
            # Beside the file, so that it appears whole, and the data's own disk need have no room.
            with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as scratch:
                draft = Path(scratch, "draft.tar.gz")
                _write(draft)
                _read_back(draft)
                draft.rename(file)
        except (OSError, EOFError, zlib.error, sqlite3.Error) as error:
            raise CommandError(f"{file} cannot be made, and nothing was saved: {error}") from None
        if connection.vendor != "sqlite":
            self.stderr.write("The database is not in this file: save it with pg_dump.")
        self.stdout.write(f"Saved {file}.")


def _write(draft: Path) -> None:
    draft.touch(mode=0o600)  # it holds the keys
    with draft.open("wb") as out:
        # A link, say to recordings on another disk, is saved as what it points to.
        with tarfile.open(mode="w:gz", fileobj=out, compresslevel=1, dereference=True) as archive:
            if connection.vendor == "sqlite":
                _copy_database(copy := draft.with_name(DATABASE_FILE))
                archive.add(copy, copy.name)
            for folder in (settings.MEDIA_ROOT, settings.DATA_DIR / "keys"):
                if os.path.lexists(folder):
                    _add(archive, folder, Path(folder.name), scratch=draft.parent)
        out.flush()
        os.fsync(out.fileno())


def _copy_database(copy: Path) -> None:
    """SQLite's own backup gives a consistent copy during calls, unlike copying the file."""
    with closing(sqlite3.connect(copy)) as target:
        with closing(_open_database()) as source:
            source.backup(target)
        (verdict,) = target.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError(f"the database is damaged ({' '.join(verdict.split())})")


def _open_database() -> sqlite3.Connection:
    name = connection.settings_dict["NAME"]
    database = sqlite3.connect(name, timeout=20)
    try:
        database.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        database.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_IOERR_SHMSIZE:
            raise
        # The disk has no room for the file through which readers share. A sole reader needs none.
        database = sqlite3.connect(name, timeout=20)
        database.execute("PRAGMA locking_mode=EXCLUSIVE")
    return database


def _add(archive: tarfile.TarFile, path: Path, name: Path, *, scratch: Path) -> None:
    if path.samefile(scratch):
        return
    archive.add(path, name, recursive=False)
    for child in sorted(path.iterdir()) if path.is_dir() else []:
        with suppress(FileNotFoundError):  # a running server may have deleted it meanwhile
            _add(archive, child, name / child.name, scratch=scratch)


def _read_back(draft: Path) -> None:
    """gzip checks the length and checksum of all that it holds once it reaches the end."""
    with gzip.open(draft) as content:
        while content.read(1 << 20):
            pass
