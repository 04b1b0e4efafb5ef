"""Where the data directory is, and what it holds. This is asked before settings are loaded."""

import sqlite3
from contextlib import closing
from pathlib import Path

import dj_database_url
import platformdirs

from voiceapp.runtime.environment import setting

DATABASE_FILE = "voiceapp.sqlite3"
MIGRATION_LOCK = "migrate.lock"
KEY_NAMES = ("secret", "encryption", "identity")
LARGEST_PAGE_BYTES = 65536


def location() -> Path:
    folder = setting("VOICEAPP_DATA_DIR", platformdirs.user_data_path("voiceapp"))
    return folder.expanduser().resolve()


def has_been_used(folder: Path) -> bool:
    """Whether it holds anything that is made only after the keys are."""
    signs = (DATABASE_FILE, MIGRATION_LOCK, "uploads", "clips")
    return any((folder / name).exists() for name in signs)


def is_new() -> bool:
    """Whether it is the unused default or an empty folder, neither of which is a mistake."""
    folder = location()
    if setting("VOICEAPP_DATA_DIR", ""):
        return folder.is_dir() and not any(folder.iterdir())
    return not has_been_used(folder)


def is_installed() -> bool:
    folder = location()
    embedded = dj_database_url.DBConfig(ENGINE="sqlite3", NAME=str(folder / DATABASE_FILE))
    database = setting("DATABASE_URL", embedded, dj_database_url.parse)
    if database["ENGINE"].endswith("sqlite3"):
        return folder.is_dir() and _has_tables(Path(database["NAME"]))
    # With the database and the keys elsewhere, the folder may well be empty.
    keys_are_set = all(setting(f"VOICEAPP_{name.upper()}_KEY", "") for name in KEY_NAMES)
    return has_been_used(folder) or (folder / "keys").is_dir() or (keys_are_set and folder.is_dir())


def _has_tables(file: Path) -> bool:
    """A process whose database was deleted makes a file of one page when it next connects."""
    size = file.stat().st_size if file.is_file() else 0
    if not 0 < size <= LARGEST_PAGE_BYTES:
        return size > 0
    try:  # a new database's tables may all be in its write-ahead log
        with closing(sqlite3.connect(file)) as database:
            return bool(database.execute("SELECT 1 FROM sqlite_master").fetchone())
    except sqlite3.Error:  # it is damaged or locked, which the command will report
        return True
