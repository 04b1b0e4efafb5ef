"""Which code takes each kind of connection."""

from typing import Any

from channels.auth import AuthMiddlewareStack
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.urls import path, re_path
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from voiceapp.body_limits import limit_for
from voiceapp.calls.entry.consumer import CallConsumer
from voiceapp.desk.live.consumer import DeskConsumer
from voiceapp.runtime.bodies import limit_bodies
from voiceapp.transports.browser import BrowserTransport
from voiceapp.transports.twilio import TwilioTransport


class NoSuchSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()


def behind_proxies(http: Any) -> Any:
    """All routes. Forwarded headers are trusted only from the listed proxies."""
    nothing = re_path("", NoSuchSocket.as_asgi())
    desk = path("desk/socket/", DeskConsumer.as_asgi())
    sockets = [
        path("ws/twilio/", CallConsumer.as_asgi(transport=TwilioTransport)),
        path("ws/resume/<key>/", CallConsumer.as_asgi(transport=BrowserTransport)),
        # Whatever else is under ws/ is a call's address, or a bad one.
        re_path(
            r"^ws/(?:calls/)?(?P<token>.*?)/?$", CallConsumer.as_asgi(transport=BrowserTransport)
        ),
        re_path("", AuthMiddlewareStack(URLRouter([desk, nothing]))),
    ]
    router = ProtocolTypeRouter(
        {"http": limit_bodies(http, limit_for), "websocket": URLRouter(sockets)}
    )
    return ProxyHeadersMiddleware(router, settings.TRUSTED_PROXIES)
