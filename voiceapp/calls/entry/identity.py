from typing import Any

import jwt
from django.conf import settings
from django.utils import timezone

LONGEST_LIFE_S = 3600
CLOCK_SKEW_S = 60


class BadIdentity(Exception):
    """Its text is for the shop's developer."""


class ExpiredIdentity(BadIdentity):
    """No fault of the shop's: a page may stay open for longer than its token lasts."""


def signed_email(token: str) -> str:
    """The address that the shop signed, in lower case."""
    claims = _claims(token)
    email = claims.get("email")
    if not (isinstance(email, str) and len(email) <= 254 and email.isprintable()):
        raise BadIdentity("its email is missing, or is not an address")
    if float(claims["exp"]) - timezone.now().timestamp() > LONGEST_LIFE_S + CLOCK_SKEW_S:
        raise BadIdentity("its exp is more than an hour ahead")
    return email.strip().lower()


def _claims(token: str) -> dict[str, Any]:
    for key in settings.IDENTITY_KEYS:
        try:
            return jwt.decode(
                token, key, algorithms=["HS256"], options={"require": ["exp"], "verify_iat": False}
            )
        except jwt.ExpiredSignatureError:
            raise ExpiredIdentity("it has expired") from None
        except jwt.MissingRequiredClaimError:
            raise BadIdentity("it has no exp") from None
        except (jwt.PyJWTError, ValueError):
            continue
    raise BadIdentity("it is not a valid JWT, signed by HS256 with the identity key")
