"""The WebSocket to a provider. Messages are handled as they are read: no task or queue between."""

import asyncio
import os
import ssl
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import httpx2
from picows import (
    WSCloseCode,
    WSError,
    WSFrame,
    WSHandshakeError,
    WSListener,
    WSMsgType,
    WSTransport,
    ws_connect,
)

from voiceapp.providers.realtime.faults import Fault

CONNECT_TIMEOUT_S = 15
CAUSE_TIMEOUT_S = 2
PING_AFTER_S = 5  # of silence; the link is dead if as long again passes with no pong
MAX_MESSAGE_BYTES = 16 * 1024 * 1024  # four minutes of speech in a single event
MAX_UNSENT_BYTES = 4 * 1024 * 1024  # a minute of the caller's audio

TEXT, CONTINUATION, CLOSE = WSMsgType.TEXT, WSMsgType.CONTINUATION, WSMsgType.CLOSE


@cache
def tls_context() -> ssl.SSLContext:
    """Reading the system's certificates takes tens of milliseconds, so it is done once."""
    return ssl.create_default_context()


async def _refusal(error: WSHandshakeError, url: str, headers: dict[str, str]) -> Fault:
    """picows reads no further than the headers' packet, so a later body must be asked for again."""
    status, body = error.response.status if error.response else 0, error.raw_body or b""
    length = error.response.headers.get("Content-Length") if error.response else None
    if 400 <= status < 500 and length != str(len(body)):
        with suppress(httpx2.HTTPError, TimeoutError):
            async with (
                asyncio.timeout(CAUSE_TIMEOUT_S),
                httpx2.AsyncClient(verify=tls_context(), trust_env=False) as client,
                client.stream("GET", f"http{url[2:]}", headers=headers | _upgrade()) as again,
            ):
                if again.status_code == status:
                    body = await again.aread()
    return Fault.of_handshake(status, body.decode(errors="replace"))


def _upgrade() -> dict[str, str]:
    return {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": b64encode(os.urandom(16)).decode(),
    }


class ProviderSocket(WSListener):
    def __init__(self, first_message: bytes, receive: Callable[[memoryview], None]) -> None:
        self._first_message = first_message
        self._receive = receive
        self._fragments: bytearray | None = None
        self._transport: WSTransport | None = None  # while it is open
        self._opening: asyncio.Task[None] | None = None
        self._ended = asyncio.Event()
        self._error: Exception | None = None

    async def run(self, url: str, key: str) -> None:
        """Connect, and stay open until cancelled or ended. A failure is raised as a `Fault`."""
        # picows leaks a socket whose handshake is cancelled, so it has a task of its own.
        self._opening = asyncio.create_task(self._open(url, key))
        try:
            await self._ended.wait()
        finally:
            self.end()
        if self._error:
            raise self._error

    def send(self, message: bytes) -> None:
        if self._transport:
            self._transport.send(TEXT, message)

    def end(self, error: Exception | None = None) -> None:
        """Close, and make `run` return or raise. Only the first reason counts."""
        if not self._ended.is_set():
            self._error = error
            self._ended.set()
        if transport := self._transport:
            self._transport = None
            transport.send_close(WSCloseCode.OK)
            # A graceful close waits for unsent data, which a stalled provider would never take.
            transport.disconnect(not transport.underlying_transport.get_write_buffer_size())

    async def _open(self, url: str, key: str) -> None:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            async with asyncio.timeout(CONNECT_TIMEOUT_S):
                transport, _ = await ws_connect(
                    lambda: self,
                    url,
                    ssl_context=tls_context() if url.startswith("wss:") else None,
                    extra_headers=headers,
                    max_redirects=0,  # the key goes to the configured address alone
                    max_frame_size=MAX_MESSAGE_BYTES,
                    enable_auto_ping=True,
                    auto_ping_idle_timeout=PING_AFTER_S,
                    auto_ping_reply_timeout=PING_AFTER_S,
                )
            await transport.wait_disconnected()
            self.end(Fault("lost", "it was cut, or pings went unanswered"))
        except WSHandshakeError as error:
            self.end(await _refusal(error, url, headers))
        except (OSError, ValueError, WSError) as error:
            detail = str(error) or type(error).__name__
            self.end(Fault("lost" if self._transport else "unreachable", detail))

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._transport = transport
        if self._ended.is_set():
            self.end()
        else:
            transport.underlying_transport.set_write_buffer_limits(MAX_UNSENT_BYTES)
            self.send(self._first_message)

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        if not self._transport:
            return
        try:
            kind = frame.msg_type
            if kind == TEXT and frame.fin:
                self._receive(frame.get_payload_as_memoryview())
            elif kind == TEXT:
                self._fragments = bytearray(frame.get_payload_as_memoryview())
            elif kind == CONTINUATION and self._fragments is not None:
                self._continue(self._fragments, frame)
            elif kind == CLOSE:
                code, reason = (payload := frame.get_payload_as_bytes())[:2], payload[2:]
                raise Fault.of_close(int.from_bytes(code), reason.decode(errors="replace"))
        except Exception as error:
            self.end(error)

    def _continue(self, fragments: bytearray, frame: WSFrame) -> None:
        fragments += frame.get_payload_as_memoryview()
        if len(fragments) > MAX_MESSAGE_BYTES:
            raise Fault("lost", f"it sent a message of more than {MAX_MESSAGE_BYTES} bytes")
        if frame.fin:
            self._fragments = None
            self._receive(memoryview(fragments))

    def pause_writing(self) -> None:
        self.end(Fault("lost", "it stopped reading what we send"))
