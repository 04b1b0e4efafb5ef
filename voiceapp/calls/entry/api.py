"""The caller API: ask for a call, and get the address of its socket."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from pydantic import BaseModel, Field, ValidationError

from voiceapp.calls.entry import rating_tokens, refusals
from voiceapp.calls.entry.addresses import is_from_unlisted_proxy
from voiceapp.calls.entry.admission import CallRefused, admit, token_for
from voiceapp.calls.entry.identity import BadIdentity, ExpiredIdentity, signed_email
from voiceapp.calls.models import Agent, Call, Refusal
from voiceapp.runtime.database import DATABASE_DOWN

Body = TypeVar("Body", bound=BaseModel)
View = Callable[..., HttpResponse]


class CallRequest(BaseModel):
    agent: str | None = Field(None, pattern=r"^[\w-]{0,50}$")
    language: str | None = None
    identity: str | None = None


def endpoint(view: View) -> View:
    """A POST that any site's page may make. `CallRefused` becomes its JSON error."""

    @csrf_exempt  # it uses no cookie
    @never_cache
    @require_http_methods(["POST", "OPTIONS"])
    @wraps(view)
    def answer(request: HttpRequest, **parts: str) -> HttpResponse:
        try:
            is_preflight = request.method == "OPTIONS"
            response = HttpResponse(status=204) if is_preflight else view(request, **parts)
        except CallRefused as refusal:
            response = JsonResponse({"error": str(refusal)}, status=refusal.status)
        except DATABASE_DOWN:
            response = JsonResponse({"error": _("We cannot take calls just now.")}, status=503)
        # Any page may read a refusal. Only a listed origin is given a call.
        response["Access-Control-Allow-Origin"] = "*"
        response["Access-Control-Allow-Headers"] = "Content-Type"
        return response

    return answer


def own_origin(request: HttpRequest) -> str:
    return f"{request.scheme}://{request.get_host()}"


@endpoint
def start_call(request: HttpRequest) -> HttpResponse:
    wanted = read_body(request, CallRequest)
    try:
        agent = Agent.objects.named(wanted.agent)
    except Agent.DoesNotExist:
        raise CallRefused("There is no such agent.", 404) from None
    if is_from_unlisted_proxy(request):
        refusals.count(Refusal.Cause.PROXY)
    origin = request.headers.get("Origin")
    if origin and origin not in (own_origin(request), settings.PUBLIC_URL, *agent.allowed_origins):
        refusals.count(Refusal.Cause.ORIGIN)
        raise CallRefused("This site is not among those that may embed the agent.", 403)
    email, more = "", {}
    try:
        email = signed_email(wanted.identity) if wanted.identity else ""
    except BadIdentity as fault:
        more["warning"] = f"This is a guest's call. The identity token was ignored: {fault}."
        if not isinstance(fault, ExpiredIdentity):
            refusals.count(Refusal.Cause.IDENTITY)
    call = admit(
        agent,
        language=(wanted.language or "").lower(),
        email=email,
        address=request.META.get("REMOTE_ADDR", ""),
    )
    return admitted(request, call, **more)


def admitted(request: HttpRequest, call: Call, **more: str) -> HttpResponse:
    """The addresses that a caller needs for their call."""
    # Behind a proxy that does not say so, only the public address knows that the socket needs TLS.
    public = settings.PUBLIC_URL.endswith(f"://{request.get_host()}")
    base = settings.PUBLIC_URL if public else own_origin(request)
    addresses = {
        "socket_url": f"{base.replace('http', 'ws', 1)}/ws/calls/{token_for(call)}/",
        "rating_url": base + reverse("rate-call", args=[rating_tokens.token_for(call.id)]),
    }
    return JsonResponse({"call": call.id, **addresses, **more}, status=201)


def read_body(request: HttpRequest, shape: type[Body]) -> Body:
    try:
        return shape.model_validate_json(request.body or b"{}")
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "The body must be a JSON object"
        raise CallRefused(f"{where}: {fault['msg']}.", 400) from None
