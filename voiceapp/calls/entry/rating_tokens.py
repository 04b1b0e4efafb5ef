"""The token with which a caller rates their call. Staff and shops know its id, so that won't do."""

from datetime import timedelta
from uuid import UUID

from django.core import signing

LIFE = timedelta(days=1)
_SALT = "voiceapp.calls.rating"


def token_for(call_id: UUID) -> str:
    return signing.TimestampSigner(salt=_SALT).sign(call_id.hex)


def call_of(token: str) -> UUID | None:
    try:
        return UUID(signing.TimestampSigner(salt=_SALT).unsign(token, max_age=LIFE))
    except (signing.BadSignature, ValueError):
        return None
