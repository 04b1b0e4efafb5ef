from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import models


class EncryptedTextField(models.TextField):
    """Text that is stored under the newest encryption key, and read under any of them."""

    def get_prep_value(self, value: Any) -> Any:
        return value and _cipher().encrypt(str(value).encode()).decode()

    def from_db_value(self, value: Any, *_: Any) -> Any:
        try:
            return value and _cipher().decrypt(value).decode()
        except InvalidToken:
            raise ImproperlyConfigured(
                f"{self} was stored under another encryption key. "
                "Add that key to VOICEAPP_ENCRYPTION_KEY, after a comma."
            ) from None


def _cipher() -> MultiFernet:
    return MultiFernet([Fernet(key) for key in settings.ENCRYPTION_KEYS])
