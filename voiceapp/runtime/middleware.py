from collections.abc import Callable

from csp.decorators import csp_update
from django.conf import settings
from django.contrib.sessions import middleware as sessions
from django.http import HttpRequest, HttpResponse, HttpResponseBase

View = Callable[[HttpRequest], HttpResponseBase]


def admin_content_policy(respond: View) -> View:
    """Give the admin, and it alone, what its theme needs of the content security policy."""
    respond_in_admin = csp_update(settings.ADMIN_CONTENT_SECURITY_POLICY)(respond)
    return lambda request: (respond_in_admin if request.path.startswith("/admin/") else respond)(
        request
    )


def explain_unlisted_proxy(respond: View) -> View:
    """Behind a proxy that is not trusted, the redirect to https would come back here for ever."""

    def answer(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        is_doubted = request.headers.get("X-Forwarded-Proto") == "https" and not request.is_secure()
        if not (is_doubted and response.get("Location", "").startswith("https:")):
            return response
        remedy = "This request came through a proxy that is not in VOICEAPP_TRUSTED_PROXIES."
        return HttpResponse(remedy, content_type="text/plain", status=400)

    return answer


class SessionMiddleware(sessions.SessionMiddleware):
    """Only a form, such as signing out, deletes the session's cookie.

    The desk fetches pages in the background. One that is on its way while the password changes has
    the old cookie, and Django's answer to it would delete the new one.
    """

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response = super().process_response(request, response)
        if request.method == "GET" and request.session.is_empty():
            response.cookies.pop(settings.SESSION_COOKIE_NAME, None)
        return response
