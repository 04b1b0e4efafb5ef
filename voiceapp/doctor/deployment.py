"""Checks of the public address, provider URLs, telephony and admin accounts."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user_model

from voiceapp.calls.models import Agent
from voiceapp.doctor.findings import Finding, fault, ok, warning

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def address() -> Iterator[Finding]:
    public = urlsplit(settings.PUBLIC_URL)
    if not settings.PUBLIC_URL or public.hostname in LOOPBACK:
        yield ok("It is set up for this machine alone. To open it up, set VOICEAPP_PUBLIC_URL.")
    elif public.scheme != "https":
        yield fault(
            "VOICEAPP_PUBLIC_URL must begin with https://, or browsers will withhold the "
            "microphone. Put a proxy with a certificate in front."
        )
    elif not settings.TRUSTED_PROXIES:
        yield fault(
            "No proxy is trusted, so every caller would seem to come from the proxy, without "
            "HTTPS. Put its address in VOICEAPP_TRUSTED_PROXIES."
        )
    else:
        yield ok(f"It is set up for {settings.PUBLIC_URL}.")
    if settings.DEBUG:
        finding = fault if settings.PUBLIC_URL else warning
        yield finding("Error pages show the server's insides. Unset VOICEAPP_DEBUG.")


def provider_addresses() -> Iterator[Finding]:
    for prefix in ("XAI", "OPENAI"):
        for name in (f"{prefix}_REALTIME_URL", f"{prefix}_API_URL"):
            try:
                url = urlsplit(getattr(settings, name))
            except ValueError:
                yield fault(f"{name} is not an address. Correct it, or unset it.")
                continue
            if url.scheme in ("ws", "http") and url.hostname not in LOOPBACK:
                yield warning(f"What is sent to {name} is not encrypted. Use {url.scheme}s://.")


def telephone() -> Iterator[Finding]:
    is_on = settings.TWILIO_AUTH_TOKEN or settings.TWILIO_SHARED_KEY_SECRET
    if is_on and not settings.PUBLIC_URL.startswith("https:"):
        yield fault("Twilio needs an https:// address. Set VOICEAPP_PUBLIC_URL.")
    if not is_on and Agent.objects.exclude(phone_number="").exists():
        yield warning("An agent has a phone number, but no call can come. Set TWILIO_AUTH_TOKEN.")


def staff() -> Iterator[Finding]:
    if not get_user_model().objects.filter(is_superuser=True, is_active=True).exists():
        yield warning("There is no administrator. Run `voiceapp createsuperuser`.")
