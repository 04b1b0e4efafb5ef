import hmac
from base64 import b64encode

HEADER = "X-Voiceapp-Signature"


def signature(body: bytes, secret: str) -> str:
    """Shopify and WooCommerce both sign this way, so we do too."""
    return b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()
