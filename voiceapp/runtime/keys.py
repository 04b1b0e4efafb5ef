"""The installation's keys: from variables, or else from files that are generated once."""

import base64
import hashlib
import os
import secrets
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from voiceapp.runtime.data_directory import has_been_used
from voiceapp.runtime.environment import listed, setting

MIN_KEY_CHARS = 32
_COST_OF_LOSING = {
    "secret": "staff must sign in again",
    "encryption": "stored secrets must be typed again",
    "identity": "no customer counts as signed in until the shop's site signs with the new one",
}


def keys(name: str, folder: Path, size: int) -> list[str]:
    """The current key, then any that it replaces."""
    variable, path = f"VOICEAPP_{name.upper()}_KEY", folder / name
    given = setting(variable, "")
    if not (given or path.exists()):
        _generate(path, size)
    found = listed(given or path.read_text(errors="replace"))
    if found and min(map(len, found)) >= MIN_KEY_CHARS:
        return found
    rule = f"cannot be used: a key has {MIN_KEY_CHARS} characters or more"
    raise ImproperlyConfigured(
        f"{variable} {rule}"
        if given
        else f"{path} {rule}. Restore it from a backup, or delete it to have a new one made."
    )


def loss_notice(path: Path, key: str) -> str:
    """What to tell the installer while `key` stands in for a lost one, or ""."""
    note = _note_of(path)
    if not note.exists() or note.read_text() != _fingerprint(key):
        return ""
    return (
        f"{path} was missing, so a new key was made: {_COST_OF_LOSING[path.name]}. "
        f"Restore the file from a backup, or accept the new key by deleting {note}."
    )


def _generate(path: Path, size: int) -> None:
    was_lost = has_been_used(path.parent.parent)
    key = base64.urlsafe_b64encode(secrets.token_bytes(size)).decode()
    path.parent.mkdir(mode=0o700, exist_ok=True)
    # A link never replaces, so processes that start together agree on the key.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        print(key, end="", file=draft, flush=True)  # a shop may sign with the file as it is read
        os.fsync(draft.fileno())
        os.link(draft.name, path)
        if was_lost:
            _note_of(path).write_text(_fingerprint(key))
            print(loss_notice(path, key), file=sys.stderr)


def _note_of(path: Path) -> Path:
    return path.with_suffix(".was-lost")


def _fingerprint(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
