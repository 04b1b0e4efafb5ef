"""Twilio's webhooks: answering a phone call, and what follows once its stream has closed."""

import base64
import hmac
import logging
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID
from xml.etree.ElementTree import Element, tostring

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from django.utils import translation
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from tools.language import packs
from voiceapp.calls.entry.admission import CallRefused, admit, token_for
from voiceapp.calls.models import Agent, Call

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
        if fault := _signature_fault(request):
            logger.warning("A Twilio webhook was refused. %s", fault)
            return HttpResponseForbidden(fault, content_type="text/plain")
        twiml = tostring(_verb("Response", *view(request, **arguments)), encoding="utf-8")
        return HttpResponse(twiml, content_type="text/xml; charset=utf-8")

    return checked


@webhook
def answer(request: HttpRequest) -> list[Element]:
    dialled = Agent.objects.exclude(phone_number="").filter(phone_number=request.POST.get("To"))
    agent = dialled.first() or Agent.objects.named(None)
    language = agent.languages[0]
    try:
        with translation.override(language):
            call = admit(
                agent, channel=Call.Channel.PHONE, address=request.POST.get("From") or "unknown"
            )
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
        return [_verb("Dial", text=call.agent.transfer_number, action=_address(after_dial, call))]
    if call.state == Call.State.DIALLING:
        logger.warning("Twilio could not open a stream to /ws/twilio/: check the proxy.")
        return _say_and_hang_up(NO_STREAM, call.language)
    return [_verb("Hangup")]


@webhook
def after_dial(request: HttpRequest, call_id: UUID) -> list[Element]:
    if request.POST.get("DialCallStatus") in ("completed", "answered"):
        return [_verb("Hangup")]
    return _say_and_hang_up(NO_ANSWER, get_object_or_404(Call, pk=call_id).language)


def _signature_fault(request: HttpRequest) -> str:
    if not (settings.TWILIO_AUTH_TOKEN and settings.PUBLIC_URL):
        return "Phone calls need TWILIO_AUTH_TOKEN and VOICEAPP_PUBLIC_URL."
    fields = "".join(
        name + value
        for name, values in sorted(request.POST.lists())
        for value in sorted(set(values))
    )
    given = request.headers.get("X-Twilio-Signature", "")
    for origin in _signed_origins():
        signed = (origin + request.get_full_path() + fields).encode()
        digest = hmac.digest(settings.TWILIO_AUTH_TOKEN.encode(), signed, "sha1")
        if constant_time_compare(base64.b64encode(digest), given):
            return ""
    return "The signature is wrong: check TWILIO_AUTH_TOKEN and VOICEAPP_PUBLIC_URL."


def _signed_origins() -> tuple[str, str]:
    """Twilio signs our address sometimes with its port and sometimes without."""
    public = urlsplit(settings.PUBLIC_URL)
    bare = settings.PUBLIC_URL.removesuffix(f":{public.port}")
    return bare, f"{bare}:{public.port or (443 if public.scheme == 'https' else 80)}"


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
