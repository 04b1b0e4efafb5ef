"""Refusing a request's body as it arrives. Django would store all of it before any view ran."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse

Scope = dict[str, Any]

# Most clients read no answer until they have sent everything, and closing would reset them.
DISCARD_FOR_S = 30
DISCARD_PAUSE_S = 2


@dataclass(frozen=True)
class BodyLimit:
    most_bytes: int
    refusal: Callable[[], Awaitable[HttpResponse]]


def limit_bodies(application: Any, limit_for: Callable[[Scope], Awaitable[BodyLimit]]) -> Any:
    """Wrap an ASGI application that, like Django, reads a whole body before it answers."""

    async def limited(scope: Scope, receive: Any, send: Any) -> None:
        limit = await limit_for(scope)
        size, more_body = 0, True

        async def receive_within_limit() -> Any:
            nonlocal size, more_body
            message = await receive()
            size += len(message.get("body", b""))
            more_body = message.get("more_body", False)
            return {"type": "http.disconnect"} if size > limit.most_bytes else message

        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        if declared <= limit.most_bytes:
            await application(scope, receive_within_limit, send)
        if max(declared, size) > limit.most_bytes:
            await _start_answer(await limit.refusal(), send)
            if more_body:
                await _discard_body(receive)
            await send({"type": "http.response.body"})

    return limited


async def _start_answer(response: HttpResponse, send: Any) -> None:
    """Send all of it, but leave it open: a server closes the connection once it has ended."""
    response["Content-Length"], response["Connection"] = len(response.content), "close"
    headers = [(name.encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.content, "more_body": True})


async def _discard_body(receive: Any) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(DISCARD_FOR_S):
            more_body = True
            while more_body:
                async with asyncio.timeout(DISCARD_PAUSE_S):
                    more_body = (await receive()).get("more_body", False)
