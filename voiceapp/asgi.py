"""The ASGI application. `voiceapp serve` runs it, and also warms it up and drains it."""

import asyncio
import os
from typing import Any

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voiceapp.settings")
http = get_asgi_application()

from voiceapp.routing import behind_proxies  # noqa: E402
from voiceapp.runtime.publishing import publish_through  # noqa: E402
from voiceapp.runtime.worker import start_embedded_worker  # noqa: E402

_routes = behind_proxies(http)


async def application(scope: Any, receive: Any, send: Any) -> None:
    publish_through(asyncio.get_running_loop())
    start_embedded_worker()
    await _routes(scope, receive, send)
