"""Twilio's webhooks: answering a phone call, and what follows once its stream has closed."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID
from xml.etree.ElementTree import Element, tostring

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from tools.language import packs
from voiceapp.calls.entry import refusals
from voiceapp.calls.entry.addresses import phone_address
from voiceapp.calls.entry.admission import (
    CallRefused,
    ServerStopping,
    admit,
    refusal_for,
    token_for,
)
from voiceapp.calls.entry.twilio_signature import signature_fault
from voiceapp.calls.models import Agent, Call, Refusal

logger = logging.getLogger(__name__)

TWILIO_LANGUAGES = packs.by_language("speech.twilio_language")
NO_STREAM = _("Sorry, we were cut off. Please call again.")
NO_ANSWER = _("Sorry, nobody could take your call. Please try again later.")


def webhook(view: Callable[..., list[Element]]) -> Callable[..., HttpResponse]:
    """Serve a view's verbs as TwiML, to requests that Twilio signed and no others."""

    @csrf_exempt
    @require_POST
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if fault := signature_fault(request):
            logger.warning("A Twilio webhook was refused. %s", fault)
            if "X-Twilio-Signature" in request.headers:
                refusals.count(Refusal.Cause.SIGNATURE)
            return HttpResponseForbidden(fault, content_type="text/plain")
        try:
            verbs = view(request, **arguments)
        except ServerStopping as refusal:  # so the proxy, or Twilio's fallback URL, tries another
            return HttpResponse(str(refusal), status=refusal.status, content_type="text/plain")
        twiml = tostring(_verb("Response", *verbs), encoding="utf-8")
        return HttpResponse(twiml, content_type="text/xml; charset=utf-8")

    return checked


@webhook
def answer(request: HttpRequest) -> list[Element]:
    caller, dialled = (phone_address(request.POST.get(end, "")) for end in ("From", "To"))
    agent = Agent.objects.filter(phone_number=dialled).first() or Agent.objects.named(None)
    language = agent.languages[0]
    try:
        with translation.override(language):
            call = admit(agent, channel=Call.Channel.PHONE, address=caller)
    except ServerStopping:
        raise
    except CallRefused as refusal:
        return _say_and_hang_up(refusal, language)
    # Twilio drops a stream's query string, so the token travels as a parameter.
    token = _verb("Parameter", name="token", value=token_for(call))
    stream = _verb(
        "Stream", token, url=settings.PUBLIC_URL.replace("http", "ws", 1) + "/ws/twilio/"
    )
    return [_verb("Connect", stream, action=_address(after_stream, call))]


@webhook
def after_stream(request: HttpRequest, call_id: UUID) -> list[Element]:
    call = get_object_or_404(Call, pk=call_id)
    if call.end_reason == "forwarded" and call.agent.transfer_number:
        attributes = {"action": _address(after_dial, call), **_caller_id(request, call)}
        return [_verb("Dial", text=call.agent.transfer_number, **attributes)]
    if call.state == Call.State.DIALLING and call.end_reason:
        with translation.override(call.language):
            return _say_and_hang_up(refusal_for(Refusal.Cause(call.end_reason)), call.language)
    if call.state == Call.State.DIALLING:
        logger.warning("Twilio could not open a stream to /ws/twilio/: check the proxy.")
        return _say_and_hang_up(NO_STREAM, call.language)
    return [_verb("Hangup")]


@webhook
def after_dial(request: HttpRequest, call_id: UUID) -> list[Element]:
    if request.POST.get("DialCallStatus") in ("completed", "answered"):
        return [_verb("Hangup")]
    return _say_and_hang_up(NO_ANSWER, get_object_or_404(Call, pk=call_id).language)


def _caller_id(request: HttpRequest, call: Call) -> dict[str, str]:
    """Twilio passes the caller's number on. With none, carriers may reject the call: show ours."""
    if call.address.startswith("+"):
        return {}
    ours = (phone_address(request.POST.get("To", "")), call.agent.phone_number)
    return next(({"callerId": number} for number in ours if number.startswith("+")), {})


def _address(view: Callable[..., HttpResponse], call: Call) -> str:
    return settings.PUBLIC_URL + reverse(view, args=[call.pk])


def _say_and_hang_up(words: object, language: str) -> list[Element]:
    with translation.override(language):
        return [_verb("Say", text=str(words), language=TWILIO_LANGUAGES[language]), _verb("Hangup")]


def _verb(tag: str, *children: Element, text: str | None = None, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.text = text
    element.extend(children)
    return element


urlpatterns = [
    path("twilio/voice/", answer),
    path("twilio/after-stream/<uuid:call_id>/", after_stream),
    path("twilio/after-dial/<uuid:call_id>/", after_dial),
]
