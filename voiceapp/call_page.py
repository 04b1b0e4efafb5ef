"""What callers open: the call page, and the widget that frames it on a shop's site."""

import json
from functools import partial
from pathlib import Path

from csp.constants import SELF
from csp.decorators import csp_replace
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import path
from django.utils import translation
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from tools.language import packs
from voiceapp.calls.models import Agent
from voiceapp.demo.suggestions import suggestions
from voiceapp.transports.browser import MAX_TYPED_CHARS

WIDGET = Path(__file__).parent / "static" / "voiceapp" / "widget.js"


@require_safe
def call_page(request: HttpRequest) -> HttpResponse:
    return _page(request, _agent(request), with_suggestions=True)


@require_safe
@xframe_options_exempt
def embedded_call_page(request: HttpRequest) -> HttpResponseBase:
    """The same page, which only the agent's own sites may frame."""
    agent = _agent(request)
    for_its_sites = csp_replace({"frame-ancestors": [SELF, *agent.allowed_origins]})
    return for_its_sites(partial(_page, agent=agent, with_suggestions=False))(request)


@require_safe
@cache_control(public=True, max_age=3600)
def widget(request: HttpRequest) -> HttpResponse:
    labels = json.dumps(packs.by_language("labels.widget"))
    script = WIDGET.read_text("utf-8").replace("LABELS", labels)
    anyone = {"Access-Control-Allow-Origin": "*"}  # it fetches itself, to see if we can be reached
    return HttpResponse(script, content_type="text/javascript; charset=utf-8", headers=anyone)


def _agent(request: HttpRequest) -> Agent:
    slug = request.GET.get("agent", "")
    try:
        return Agent.objects.named(slug.replace("\0", " "))
    except Agent.DoesNotExist:
        raise Http404("There is no such agent.") from None


def _page(request: HttpRequest, agent: Agent, *, with_suggestions: bool) -> HttpResponse:
    """In the visitor's language, and the call too if the agent speaks it."""
    page_language = request.GET.get("language", "")
    if page_language not in dict(settings.LANGUAGES):
        page_language = translation.get_language_from_request(request)
    call_language = page_language if page_language in agent.languages else agent.languages[0]
    with translation.override(page_language):
        context = {
            "agent": agent,
            "name": settings.SHOP_NAME or agent.name,
            "page_language": page_language,
            "call_language": call_language,
            "longest_message": MAX_TYPED_CHARS,
            "suggestions": suggestions(call_language) if with_suggestions else [],
        }
        response = render(request, "call/page.html", context)
    response["Content-Language"] = page_language
    return response


urlpatterns = [
    path("", call_page, name="call"),
    path("embed/", embedded_call_page, name="embedded-call"),
    path("widget.js", widget, name="widget"),
]
