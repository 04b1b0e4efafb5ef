import jwt
from django.conf import settings
from django.utils import timezone

LONGEST_LIFE_S = 3600
CLOCK_SKEW_S = 60


def signed_email(token: str) -> str | None:
    """The address that the shop signed, in lower case. Blank once expired, and None if wrong."""
    for key in settings.IDENTITY_KEYS:
        try:
            claims = jwt.decode(
                token, key, algorithms=["HS256"], options={"require": ["exp"], "verify_iat": False}
            )
        except jwt.ExpiredSignatureError:
            return ""
        except (jwt.PyJWTError, ValueError):
            continue
        email, life_s = claims.get("email"), float(claims["exp"]) - timezone.now().timestamp()
        usable = isinstance(email, str) and len(email) <= 254 and email.isprintable()
        if usable and life_s <= LONGEST_LIFE_S + CLOCK_SKEW_S:
            return claims["email"].strip().lower()
    return None
