"""Where the data directory is, and what it holds. This is asked before settings are loaded."""

from pathlib import Path

import dj_database_url
import platformdirs

from voiceapp.runtime.environment import setting

DATABASE_FILE = "voiceapp.sqlite3"
MIGRATION_LOCK = "migrate.lock"
KEY_NAMES = ("secret", "encryption", "identity")


def location() -> Path:
    folder = setting("VOICEAPP_DATA_DIR", platformdirs.user_data_path("voiceapp"))
    return folder.expanduser().resolve()


def has_been_used(folder: Path) -> bool:
    """Whether it holds anything that is made only after the keys are."""
    signs = (DATABASE_FILE, MIGRATION_LOCK, "uploads", "clips")
    return any((folder / name).exists() for name in signs)


def is_new() -> bool:
    """Whether it is the default or an empty folder, neither of which is a typing mistake."""
    folder = location()
    return not setting("VOICEAPP_DATA_DIR", "") or (folder.is_dir() and not any(folder.iterdir()))


def is_installed() -> bool:
    folder = location()
    embedded = dj_database_url.DBConfig(ENGINE="sqlite3", NAME=str(folder / DATABASE_FILE))
    database = setting("DATABASE_URL", embedded, dj_database_url.parse)
    if database["ENGINE"].endswith("sqlite3"):
        file = Path(database["NAME"])
        return folder.is_dir() and file.is_file() and file.stat().st_size > 0
    # With the database and the keys elsewhere, the folder may well be empty.
    keys_are_set = all(setting(f"VOICEAPP_{name.upper()}_KEY", "") for name in KEY_NAMES)
    return has_been_used(folder) or (folder / "keys").is_dir() or (keys_are_set and folder.is_dir())
