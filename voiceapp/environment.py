"""Secrets that the installer did not set are generated once and kept in the data directory."""

import base64
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def stored_key(path: Path) -> str:
    """Read a key, first making it if needed. It is 32 random bytes, spelled as Fernet wants."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
            draft.write(base64.urlsafe_b64encode(secrets.token_bytes(32)))
            draft.flush()
            # A link never replaces, so processes that start together agree on the key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
