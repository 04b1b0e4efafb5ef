from collections.abc import Callable

from csp.decorators import csp_update
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

View = Callable[[HttpRequest], HttpResponseBase]


def admin_content_policy(respond: View) -> View:
    """Give the admin, and it alone, what its theme needs of the content security policy."""
    respond_in_admin = csp_update(settings.ADMIN_CONTENT_SECURITY_POLICY)(respond)
    return lambda request: (respond_in_admin if request.path.startswith("/admin/") else respond)(
        request
    )
