"""Who gets a call. The limits are counted in the database, so they hold across servers."""

import ipaddress
from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.core.cache import cache
from django.db import transaction
from django.db.models import Count, Q, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from voiceapp.calls.models import Agent, Call
from voiceapp.providers.base import Setup
from voiceapp.providers.catalogue import provider_named
from voiceapp.runtime.stopping import draining

TOKEN_LIFE = timedelta(seconds=30)
_SALT = "voiceapp.calls.admission"


class CallRefused(Exception):
    """Its text is for the caller. `status` is the HTTP status that goes with it."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def admit(
    agent: Agent,
    *,
    channel: str = Call.Channel.BROWSER,
    language: str = "",
    email: str = "",
    address: str = "",
    is_rehearsal: bool = False,
) -> Call:
    """Start a call's record, or raise `Refused`. A terminal call has no `address`."""
    language = language or agent.languages[0]
    if language not in agent.languages and not _could_speak(agent, language):
        message = _("This agent speaks only these languages: %s.") % ", ".join(agent.languages)
        raise CallRefused(message, 400)
    now, address = timezone.now(), _network_of(address)
    with transaction.atomic():
        _lock()
        recent = Call.objects.filter(address=address, started_at__gt=now - timedelta(minutes=1))
        if address and recent.count() >= settings.CALLS_PER_MINUTE_PER_IP:
            raise CallRefused(_("Too many calls from here. Please try again in a minute."), 429)
        return Call.objects.create(
            agent=agent,
            provider=_provider_with_room(agent.providers, new_call=True),
            channel=channel,
            language=language,
            email=email,
            address=address,
            is_rehearsal=is_rehearsal,
        )


@transaction.atomic
def move(call: Call, provider: str) -> None:
    """Give a live call to another provider, or raise `Refused` if that one has no room."""
    _lock()
    call.provider = _provider_with_room([provider], new_call=False)
    Call.objects.filter(pk=call.pk).update(provider=provider)


def token_for(call: Call) -> str:
    """Opens the call's socket once, within `TOKEN_LIFE`."""
    return signing.TimestampSigner(salt=_SALT).sign(call.id.hex)


def claim(token: str) -> Call:
    try:
        call_id = signing.TimestampSigner(salt=_SALT).unsign(token, max_age=TOKEN_LIFE)
    except (signing.BadSignature, ValueError):
        raise CallRefused(
            "This address is not valid, or has expired. Start a new call.", 403
        ) from None
    if not Call.objects.filter(pk=call_id, state=Call.State.DIALLING).update(
        state=Call.State.AGENT
    ):
        raise CallRefused("This address has been used already. Start a new call.", 403)
    return Call.objects.select_related("agent").prefetch_related("agent__tools").get(pk=call_id)


def paid_minutes_are_spent() -> bool:
    def used_s() -> float:
        midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
        today = Call.objects.filter(started_at__gte=midnight)
        return today.aggregate(total=Sum("paid_seconds", default=0))["total"]

    return (cache.get_or_set("paid_seconds", used_s, 5) or 0) >= 60 * settings.PAID_MINUTES_PER_DAY


def _could_speak(agent: Agent, language: str) -> bool:
    """A client may name a language that the agent does not offer, if all it needs is here."""
    provider = provider_named(agent.providers[0])
    return language in dict(settings.LANGUAGES) and not provider.problem(Setup(language))


def _lock() -> None:
    """One admission at a time, until the transaction ends. Any fixed row will serve."""
    Agent.objects.select_for_update(no_key=True).values("pk").earliest("pk")


def _provider_with_room(providers: list[str], *, new_call: bool) -> str:
    dialling = Q(state=Call.State.DIALLING, started_at__gt=timezone.now() - TOKEN_LIFE)
    calls = Call.objects.filter(dialling | Q(state__in=Call.LIVE))
    live = dict(calls.values_list("provider").annotate(Count("pk")))
    if not new_call or (sum(live.values()) < settings.MAX_CALLS and not draining.is_set()):
        for name in providers:
            can = provider_named(name).capabilities()
            if live.get(name, 0) < can.max_calls and not (can.paid and paid_minutes_are_spent()):
                return name
    raise CallRefused(_("All our lines are busy. Please try again later."), 503)


def _network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to call from, so that is what limits must count."""
    try:
        ip = ipaddress.IPv6Address(address)
    except ValueError:
        return address[:64]
    return str(ip.ipv4_mapped or ipaddress.ip_network((ip, 64), strict=False))
