"""How large a request's body may be at each address, and what a larger one is told."""

from functools import partial
from importlib import import_module
from io import BytesIO

from django.conf import settings
from django.contrib.auth import get_user
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpResponse, JsonResponse
from django.urls import Resolver404, resolve
from django.utils import translation
from django.utils.translation import gettext as _

from orders.importing.files import MAX_FILE_MB
from orders.sources import webhook
from tools.documents.library import MAX_FILE_BYTES
from voiceapp.runtime.bodies import BodyLimit, Scope
from voiceapp.runtime.database import in_database

CALL_REQUEST_BYTES = 8192
# The permission that each upload page asks for, and how many bytes of files it takes.
UPLOADS = {
    "admin:orders_upload_add": ("orders.add_upload", MAX_FILE_MB * 10**6),
    "admin:tools_document_add": (
        "tools.add_document",
        MAX_FILE_BYTES * settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    ),
}
FORM_BYTES = 100_000  # what goes round the files


async def limit_for(scope: Scope) -> BodyLimit:
    usual = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    headers = dict(scope["headers"])
    if headers.keys() & {b"content-length", b"transfer-encoding"}:
        try:
            match = resolve(scope["path"])
        except Resolver404:
            return _plain_limit(usual)
        if match.view_name == "start-call":
            return _plain_limit(CALL_REQUEST_BYTES)
        if match.view_name == "order-webhook":
            return BodyLimit(usual, partial(in_database, webhook.refuse_too_large, **match.kwargs))
        has_files = headers.get(b"content-type", b"").startswith(b"multipart/form-data")
        if match.view_name in UPLOADS and has_files:
            return await _upload_limit(ASGIRequest(scope, BytesIO()), *UPLOADS[match.view_name])
    return _plain_limit(usual)


def _plain_limit(most_bytes: int) -> BodyLimit:
    async def refusal() -> HttpResponse:
        error = {"error": f"The body may have at most {most_bytes} bytes."}
        return JsonResponse(error, status=413, headers={"Access-Control-Allow-Origin": "*"})

    return BodyLimit(most_bytes, refusal)


async def _upload_limit(request: ASGIRequest, permission: str, file_bytes: int) -> BodyLimit:
    with translation.override(translation.get_language_from_request(request)):
        too_large = _("An upload may have at most %(megabytes)d MB. Send it in several parts.")
        not_allowed = _("This upload is too large. Sign in with an account that may upload files.")
    if await in_database(_is_staff_with, permission, request):
        most_bytes, text = file_bytes + FORM_BYTES, too_large % {"megabytes": file_bytes // 10**6}
    else:
        most_bytes, text = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, not_allowed

    async def refusal() -> HttpResponse:
        return HttpResponse(text, "text/plain; charset=utf-8", status=413)

    return BodyLimit(most_bytes, refusal)


def _is_staff_with(permission: str, request: ASGIRequest) -> bool:
    sessions = import_module(settings.SESSION_ENGINE)
    request.session = sessions.SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    user = get_user(request)
    return user.is_staff and user.has_perm(permission)
