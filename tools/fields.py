"""Secrets in the database: encrypted, and kept whole while their key is missing."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.utils.translation import gettext_lazy as _

KEY_LOST = _(
    "Its secret was stored under another encryption key, so it is off. "
    "Type the secret again, or restore that key."
)
BAD_KEY = "VOICEAPP_ENCRYPTION_KEY must be 32 bytes in base64: `openssl rand -base64 32`."


class Unreadable(str):
    """A secret that none of our keys opens. It reads as empty, and is saved back as it was."""

    ciphertext: str


class EncryptedTextField(models.TextField):
    """Text that is stored under the newest encryption key, and read under any of them."""

    def get_prep_value(self, value: Any) -> Any:
        if isinstance(value, Unreadable):
            return value.ciphertext
        return value and encrypt(str(value))

    def from_db_value(self, value: Any, *_: Any) -> Any:
        if not value:
            return value
        if (text := decrypt(value)) is not None:
            return text
        secret = Unreadable()
        secret.ciphertext = value
        return secret


def encrypt(text: str) -> str:
    return _newest_cipher().encrypt(text.encode()).decode()


def decrypt(ciphertext: str, within_s: int | None = None) -> str | None:
    """None if no key of ours opens it, or if it was not encrypted `within_s`."""
    for key in settings.ENCRYPTION_KEYS:
        with suppress(InvalidToken, ValueError):  # another key's, or no key at all
            return Fernet(key).decrypt(ciphertext, within_s).decode()
    return None


def is_stored(secret: str) -> bool:
    """Whether there is one, readable or not."""
    return bool(secret) or isinstance(secret, Unreadable)


def lost_key_problem(*secrets: str) -> str:
    """Why whatever needs these secrets is off, or ""."""
    return str(KEY_LOST) if any(isinstance(each, Unreadable) for each in secrets) else ""


def encrypted_fields() -> Iterator[tuple[type[models.Model], list[str]]]:
    """Each model that holds secrets, with the names of those fields."""
    for model in apps.get_models():
        if names := [f.name for f in model._meta.local_fields if isinstance(f, EncryptedTextField)]:
            yield model, names


def with_unreadable_secrets() -> list[str]:
    """The tools, sources and shops that are off for want of a key, each by kind and name."""
    return [
        f"{model._meta.verbose_name} “{name}”"
        for model, fields in encrypted_fields()
        for name, *secrets in model._default_manager.values_list("name", *fields)
        if lost_key_problem(*secrets)
    ]


def _newest_cipher() -> Fernet:
    try:
        return Fernet(settings.ENCRYPTION_KEYS[0])
    except ValueError:
        raise ImproperlyConfigured(BAD_KEY) from None
