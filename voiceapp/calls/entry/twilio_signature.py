"""Whether a webhook request is Twilio's."""

import base64
import hmac
import re
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

_HASHES = {"HMAC_SHA1": "sha1", "HMAC_SHA256": "sha256"}


def signature_fault(request: HttpRequest) -> str:
    """Blank if the signature is right."""
    # Twilio sends this header when it signs with a shared key, in place of the auth token.
    shared = request.headers.get("X-Twilio-Webhooks-Signature-Settings", "")
    variable = "TWILIO_SHARED_KEY_SECRET" if shared else "TWILIO_AUTH_TOKEN"
    if not ((secret := getattr(settings, variable)) and settings.PUBLIC_URL):
        return f"Phone calls need {variable} and VOICEAPP_PUBLIC_URL."
    named = re.search(r"(?:^|,)\s*algorithm\s*=\s*([^,\s]+)", shared)
    if not (hash_name := _HASHES.get(named[1].upper() if named else "HMAC_SHA1")):
        return f"The signature's algorithm must be {' or '.join(_HASHES)}."
    fields = "".join(
        name + value
        for name, values in sorted(request.POST.lists())
        for value in sorted(set(values))
    )
    given = request.headers.get("X-Twilio-Signature", "")
    for origin in _signed_origins():
        signed = (origin + request.get_full_path() + fields).encode()
        digest = hmac.digest(secret.encode(), signed, hash_name)
        if constant_time_compare(base64.b64encode(digest), given):
            return ""
    return f"The signature is wrong: check {variable} and VOICEAPP_PUBLIC_URL."


def _signed_origins() -> tuple[str, str]:
    """Twilio signs our address sometimes with its port and sometimes without."""
    public = urlsplit(settings.PUBLIC_URL)
    bare = settings.PUBLIC_URL.removesuffix(f":{public.port}")
    return bare, f"{bare}:{public.port or (443 if public.scheme == 'https' else 80)}"
