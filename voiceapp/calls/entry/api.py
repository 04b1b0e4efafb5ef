"""The caller API: ask for a call, and get the address of its socket."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from pydantic import BaseModel, Field, ValidationError

from voiceapp.calls.entry import refusals
from voiceapp.calls.entry.addresses import is_from_unlisted_proxy
from voiceapp.calls.entry.admission import CallRefused, admit, token_for
from voiceapp.calls.entry.identity import signed_email
from voiceapp.calls.models import Agent, Refusal
from voiceapp.runtime.database import DATABASE_DOWN


class CallRequest(BaseModel):
    agent: str | None = Field(None, pattern=r"^[\w-]{0,50}$")
    language: str | None = None
    identity: str | None = None


@csrf_exempt  # it uses no cookie, and checks the origin itself
@never_cache
@require_http_methods(["POST", "OPTIONS"])
def start_call(request: HttpRequest) -> HttpResponse:
    try:
        response = HttpResponse(status=204) if request.method == "OPTIONS" else _start(request)
    except CallRefused as refusal:
        response = JsonResponse({"error": str(refusal)}, status=refusal.status)
    except DATABASE_DOWN:
        response = JsonResponse({"error": _("We cannot take calls just now.")}, status=503)
    # Any page may read a refusal. Only a listed origin gets more than that.
    response["Access-Control-Allow-Origin"] = "*"
    response["Access-Control-Allow-Headers"] = "Content-Type"
    return response


def own_origin(request: HttpRequest) -> str:
    return f"{request.scheme}://{request.get_host()}"


def _start(request: HttpRequest) -> HttpResponse:
    wanted = _read(request)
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
    call = admit(
        agent,
        language=(wanted.language or "").lower(),
        email=signed_email(wanted.identity or ""),
        address=request.META.get("REMOTE_ADDR", ""),
    )
    # Behind a proxy that does not say so, only the public address knows that the socket needs TLS.
    public = settings.PUBLIC_URL.endswith(f"://{request.get_host()}")
    base = (settings.PUBLIC_URL if public else own_origin(request)).replace("http", "ws", 1)
    socket_url = f"{base}/ws/calls/{token_for(call)}/"
    return JsonResponse({"call": call.id, "socket_url": socket_url}, status=201)


def _read(request: HttpRequest) -> CallRequest:
    try:
        return CallRequest.model_validate_json(request.body or b"{}")
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "The body must be a JSON object"
        raise CallRefused(f"{where}: {fault['msg']}.", 400) from None
