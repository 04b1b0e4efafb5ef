"""Who gets a call. Asking for one holds nothing: a line is taken when the call's socket opens."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from voiceapp.calls.entry import capacity, refusals
from voiceapp.calls.entry.addresses import network_of
from voiceapp.calls.entry.capacity import Cause, NoRoom
from voiceapp.calls.models import Agent, Call
from voiceapp.providers.base import Setup
from voiceapp.providers.catalogue import provider_named
from voiceapp.runtime.stopping import draining

TOKEN_LIFE = timedelta(seconds=30)
MAX_DIALLING = 2000  # records of calls that have no socket yet
_SALT = "voiceapp.calls.admission"


class CallRefused(Exception):
    """Its text is for the caller. `status` is the HTTP status that goes with it."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class ServerStopping(CallRefused):
    """Another server may have room."""


def admit(
    agent: Agent,
    *,
    channel: str = Call.Channel.BROWSER,
    language: str = "",
    email: str = "",
    address: str = "",
    is_rehearsal: bool = False,
) -> Call:
    """Start a call's record, or raise `CallRefused`. A terminal call has no `address`."""
    if not (agent.enabled or is_rehearsal):
        raise CallRefused(_("This assistant is switched off for now. Please try again later."), 503)
    language = language or agent.languages[0]
    if language not in agent.languages and not _could_speak(agent, language):
        message = _("This agent speaks only these languages: %s.") % ", ".join(agent.languages)
        raise CallRefused(message, 400)
    if draining.is_set():
        raise ServerStopping(str(refusal_for(Cause.LINES)), 503)
    address = network_of(address)
    try:
        with transaction.atomic():
            capacity.lock()
            capacity.check_rate(address)
            provider = capacity.provider_for_new_call(agent.providers, address)
            _forget_oldest_dialling()
            return Call.objects.create(
                agent=agent,
                provider=provider,
                channel=channel,
                language=language,
                email=email,
                address=address,
                is_rehearsal=is_rehearsal,
            )
    except NoRoom as full:
        refusals.count(full.cause)
        raise refusal_for(full.cause) from None


def token_for(call: Call) -> str:
    """Opens the call's socket once, within `TOKEN_LIFE`."""
    return signing.TimestampSigner(salt=_SALT).sign(call.id.hex)


def claim(token: str) -> Call:
    """Take a line for a call whose socket has opened, or raise `CallRefused`."""
    try:
        call_id = signing.TimestampSigner(salt=_SALT).unsign(token, max_age=TOKEN_LIFE)
    except (signing.BadSignature, ValueError):
        raise CallRefused(
            "This address is not valid, or has expired. Start a new call.", 403
        ) from None
    unclaimed = Call.objects.filter(pk=call_id, state=Call.State.DIALLING, end_reason="")
    call = unclaimed.select_related("agent").prefetch_related("agent__tools").first()
    used = CallRefused("This address has been used already. Start a new call.", 403)
    if not call:
        raise used
    try:
        with transaction.atomic():
            capacity.lock()
            # Chosen afresh: the lines may have filled, or the agent have changed its providers.
            call.provider = capacity.provider_for_new_call(call.agent.providers, call.address)
            call.state = Call.State.AGENT
            if not unclaimed.update(
                state=call.state, provider=call.provider, seen_at=timezone.now()
            ):
                raise used
    except NoRoom as full:
        unclaimed.update(end_reason=full.cause)  # Twilio will ask what to tell the caller
        refusals.count(full.cause)
        with translation.override(call.language):
            raise refusal_for(full.cause) from None
    return call


@transaction.atomic
def move(call: Call, provider: str) -> None:
    """Give a live call to another provider, or raise `CallRefused` if that one has no room."""
    capacity.lock()
    try:
        call.provider = capacity.provider_with_room([provider], call.address)
    except NoRoom as full:
        raise refusal_for(full.cause) from None
    Call.objects.filter(pk=call.pk).update(provider=provider)


def refusal_for(cause: Cause) -> CallRefused:
    match cause:
        case Cause.ADDRESS_RATE:
            return CallRefused(_("Too many calls from here. Please try again in a minute."), 429)
        case Cause.ADDRESS_LINES:
            message = _("Too many calls from here are under way. Please try again when one ends.")
            return CallRefused(message, 429)
        case Cause.ADDRESS_MINUTES:
            message = _("Calls from here have used up today's time. Please try again tomorrow.")
            return CallRefused(message, 429)
        case _:
            return CallRefused(_("All our lines are busy. Please try again later."), 503)


def _could_speak(agent: Agent, language: str) -> bool:
    """A client may name a language that the agent does not offer, if all it needs is here."""
    provider = provider_named(agent.providers[0])
    return language in dict(settings.LANGUAGES) and not provider.problem(Setup(language))


def _forget_oldest_dialling() -> None:
    """Make room for one more. Refusing it instead would let a flood keep everyone out."""
    newest_first = Call.objects.filter(state=Call.State.DIALLING).order_by("-started_at")
    if excess := list(newest_first.values_list("pk", flat=True)[MAX_DIALLING - 1 :]):
        newest_first.filter(pk__in=excess).delete()
