"""Checks of the public address, provider URLs, the widget, telephony and staff."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from voiceapp.calls.models import Agent
from voiceapp.desk import roles
from voiceapp.doctor.findings import Finding, fault, ok, page_of, todo, warning

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def address() -> Iterator[Finding]:
    public = urlsplit(settings.PUBLIC_URL)
    if not settings.PUBLIC_URL or public.hostname in LOOPBACK:
        yield todo(
            _("Only this machine can reach the server. To go live, set VOICEAPP_PUBLIC_URL.")
        )
    elif public.scheme != "https":
        yield fault(
            _(
                "VOICEAPP_PUBLIC_URL must begin with https://, or browsers will withhold the "
                "microphone. Put a proxy with a certificate in front."
            )
        )
    elif not settings.TRUSTED_PROXIES:
        yield fault(
            _(
                "No proxy is trusted, so every caller would seem to come from the proxy, without "
                "HTTPS. Put its address in VOICEAPP_TRUSTED_PROXIES."
            )
        )
    else:
        yield ok(_("The server is set up for %s.") % settings.PUBLIC_URL)
    if settings.DEBUG:
        finding = fault if settings.PUBLIC_URL else warning
        yield finding(_("Error pages show the server's insides. Unset VOICEAPP_DEBUG."))


def provider_addresses() -> Iterator[Finding]:
    for prefix in ("XAI", "OPENAI"):
        for name in (f"{prefix}_REALTIME_URL", f"{prefix}_API_URL"):
            try:
                url = urlsplit(getattr(settings, name))
            except ValueError:
                yield fault(_("%s is not an address. Correct it, or unset it.") % name)
                continue
            if url.scheme in ("ws", "http") and url.hostname not in LOOPBACK:
                text = _("What is sent to %(name)s is not encrypted. Use %(scheme)ss://.")
                yield warning(text % {"name": name, "scheme": url.scheme})


def widget() -> Iterator[Finding]:
    """An agent that has a phone number, or is off, needs no site while another has one."""
    agents = Agent.objects.all()
    has_widget = any(agent.allowed_origins for agent in agents)
    for agent in agents:
        about = {"agent": agent, "sites": ", ".join(agent.allowed_origins)}
        if agent.allowed_origins and agent.enabled:
            yield ok(_("Sites that may show the widget of %(agent)s: %(sites)s.") % about)
        elif agent.allowed_origins:
            text = _("%(agent)s is switched off, so its widget takes no calls on %(sites)s.")
            yield warning(text % about, page_of(agent, "enabled"))
        elif not has_widget or (agent.enabled and not agent.phone_number):
            text = _("No site may show the widget of %(agent)s yet. List yours to get its snippet.")
            yield todo(text % about, page_of(agent, "allowed_origins"))


def telephone() -> Iterator[Finding]:
    if settings.TWILIO_AUTH_TOKEN or settings.TWILIO_SHARED_KEY_SECRET:
        if settings.PUBLIC_URL.startswith("https:"):
            yield ok(_("Calls that Twilio has signed are answered."))
        else:
            yield fault(_("Twilio needs an https:// address. Set VOICEAPP_PUBLIC_URL."))
    elif Agent.objects.exclude(phone_number="").exists():
        yield warning(
            _("An agent has a phone number, but no call can come. Set TWILIO_AUTH_TOKEN.")
        )
    else:
        yield todo(_("To take phone calls, get a number from Twilio, and set TWILIO_AUTH_TOKEN."))


def staff() -> Iterator[Finding]:
    team = roles.staff()
    if not team.filter(is_superuser=True).exists():
        yield warning(_("There is no administrator. Run `voiceapp createsuperuser`."))
    elif (count := team.count()) > 1:
        yield ok(_("People who can use the desk: %d.") % count)
    else:
        yield todo(_("Only one person can take over calls and work on cases."))
