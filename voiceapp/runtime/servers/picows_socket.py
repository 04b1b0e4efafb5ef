"""Calls' sockets, taken over from uvicorn at the upgrade and framed by picows.

uvicorn parses WebSocket frames in Python and passes each through a queue, which costs as much as
everything else that a call does.
"""

import asyncio
import logging
from http import HTTPStatus
from typing import Any

from picows import (
    WSAutoPingStrategy,
    WSFrame,
    WSListener,
    WSMsgType,
    WSTransport,
    WSUpgradeRequest,
    WSUpgradeResponse,
    WSUpgradeResponseWithListener,
)
from picows.picows import WSProtocol  # type: ignore[attr-defined]

from voiceapp.runtime import sockets
from voiceapp.runtime.stopping import draining

BINARY, TEXT = WSMsgType.BINARY, WSMsgType.TEXT

_consumers: set[asyncio.Task[None]] = set()


def take_over(application: Any, transport: asyncio.Transport, request: bytes) -> None:
    """Answer an upgrade request that uvicorn has read, and keep the connection."""

    def answer(request: WSUpgradeRequest) -> WSListener | WSUpgradeResponseWithListener:
        if draining.is_set():  # so that the proxy tries another server
            busy = WSUpgradeResponse.create_error_response(HTTPStatus.SERVICE_UNAVAILABLE)
            return WSUpgradeResponseWithListener(busy, None)
        return _Listener(application, request.path.decode("latin-1").partition("?")[0])

    protocol = WSProtocol(
        host_port=None,
        ws_path=None,
        is_client_side=False,
        ws_listener_factory=answer,
        logger=logging.getLogger("picows.server"),
        disconnect_on_exception=True,
        websocket_handshake_timeout=sockets.PING_TIMEOUT_S,
        enable_auto_ping=True,
        auto_ping_idle_timeout=sockets.PING_EVERY_S,
        auto_ping_reply_timeout=sockets.PING_TIMEOUT_S,
        auto_ping_strategy=WSAutoPingStrategy.PING_PERIODICALLY,
        enable_auto_pong=True,
        max_frame_size=sockets.MAX_MESSAGE_BYTES,
        extra_headers=None,
        read_buffer_init_size=len(request) + 16 * 1024,
    )
    transport.pause_reading()
    transport.set_protocol(protocol)
    protocol.connection_made(transport)
    protocol.get_buffer(len(request))[: len(request)] = request
    protocol.buffer_updated(len(request))
    if not transport.is_closing():
        transport.resume_reading()


class _Socket(sockets.Socket):
    def __init__(self, transport: WSTransport) -> None:
        super().__init__()
        self._transport = transport

    def send(self, frame: sockets.Frame) -> None:
        if isinstance(frame, str):
            self._transport.send(TEXT, frame.encode())
        else:
            self._transport.send(BINARY, frame)

    def close(self, code: int) -> None:
        """picows sends nothing after a close. The client has a moment to answer it."""
        if not self._transport.is_close_frame_sent:
            self._transport.send(WSMsgType.CLOSE, code.to_bytes(2))
            loop = asyncio.get_running_loop()
            loop.call_later(sockets.CLOSE_TIMEOUT_S, self._transport.disconnect, False)


class _Listener(WSListener):
    def __init__(self, application: Any, path: str) -> None:
        self._application, self._path = application, path
        self._fragments, self._kind = bytearray(), BINARY  # of an unfinished message

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._socket = _Socket(transport)
        scope = {"type": "websocket", "path": self._path, "headers": [], "socket": self._socket}
        _consumers.add(consumer := asyncio.create_task(self._application(scope, None, None)))
        consumer.add_done_callback(_consumers.discard)

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        kind = frame.msg_type
        if kind == BINARY and frame.fin:
            self._socket.on_frame(frame.get_payload_as_bytes())
        elif kind == WSMsgType.CLOSE:
            self._socket.close(sockets.CLOSE_NORMAL)
            transport.disconnect()
        elif kind in (BINARY, TEXT, WSMsgType.CONTINUATION):
            self._kind = self._kind if kind == WSMsgType.CONTINUATION else kind
            self._fragments += frame.get_payload_as_memoryview()
            if len(self._fragments) > sockets.MAX_MESSAGE_BYTES:
                self._fragments.clear()
                self._socket.close(sockets.CLOSE_TOO_BIG)
            elif frame.fin:
                data, self._fragments = bytes(self._fragments), bytearray()
                self._socket.on_frame(data.decode(errors="replace") if self._kind == TEXT else data)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._socket.on_frame(None)
