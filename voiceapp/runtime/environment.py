"""Where settings come from: variables and, for secrets that have none, generated files."""

import base64
import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")


def setting(name: str, default: T, parse: Callable[[str], T] | None = None) -> T:
    """A variable, read by `parse` or as its default's type. Blank is the same as unset.

    No number among the settings may be negative.
    """
    if not (text := os.environ.get(name, "").strip()):
        return default
    try:
        value = (parse or type(default))(text)  # type: ignore[call-arg]
        if isinstance(value, int | float) and not value >= 0:
            raise ValueError("it must be 0 or more")
    except (ValueError, LookupError) as error:
        raise ImproperlyConfigured(f"{name} cannot be used: {error}") from None
    return value


def positive(text: str) -> float:
    if not (number := float(text)):
        raise ValueError("it must be more than 0")
    return number


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"choose among {', '.join(choices)}")
        return text.lower()

    return parse


def keys(name: str, folder: Path, size: int) -> list[str]:
    """The current key, then any that it replaces."""
    variable = f"VOICEAPP_{name.upper()}_KEY"
    found = listed(setting(variable, "") or _stored(folder / name, size))
    if not found or min(map(len, found)) < 32:
        raise ImproperlyConfigured(f"{variable} cannot be used: a key has 32 characters or more")
    return found


def _stored(path: Path, size: int) -> str:
    if not path.exists():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
            draft.write(base64.urlsafe_b64encode(secrets.token_bytes(size)) + b"\n")
            draft.flush()
            # A link never replaces, so processes that start together agree on the key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text()
