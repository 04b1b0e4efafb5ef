"""Calls' sockets, taken over from the server at the upgrade and framed by picows.

Both servers parse WebSocket frames in Python and pass each through a queue, which costs as much as
everything else that a call does. All other connections stay theirs.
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

from voiceapp.calls.entry.admission import draining
from voiceapp.runtime.sockets import CLOSE_NORMAL, Socket
from voiceapp.transports.base import Frame

MAX_FRAME_BYTES = 2**20
# A client that has stopped reading answers no ping, which is how it is found and dropped.
PING_EVERY_S = PING_TIMEOUT_S = 10
CLOSING_S = 2
CLOSE_TOO_BIG = 1009
BINARY, TEXT = WSMsgType.BINARY, WSMsgType.TEXT

_consumers: set[asyncio.Task[None]] = set()


def is_for_a_call(request: bytes) -> bool:
    return request.startswith(b"GET /ws/")


def take_over(application: Any, transport: asyncio.Transport, request: bytes) -> None:
    """Answer an upgrade request that the server has read, and keep the connection."""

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
        websocket_handshake_timeout=PING_TIMEOUT_S,
        enable_auto_ping=True,
        auto_ping_idle_timeout=PING_EVERY_S,
        auto_ping_reply_timeout=PING_TIMEOUT_S,
        auto_ping_strategy=WSAutoPingStrategy.PING_PERIODICALLY,
        enable_auto_pong=True,
        max_frame_size=MAX_FRAME_BYTES,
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


class _Socket(Socket):
    def __init__(self, transport: WSTransport) -> None:
        super().__init__()
        self._transport = transport

    def send(self, frame: Frame) -> None:
        if isinstance(frame, str):
            self._transport.send(TEXT, frame.encode())
        else:
            self._transport.send(BINARY, frame)

    def close(self, code: int) -> None:
        """picows sends nothing after a close. The client has a moment to answer it."""
        if not self._transport.is_close_frame_sent:
            self._transport.send(WSMsgType.CLOSE, code.to_bytes(2))
            asyncio.get_running_loop().call_later(CLOSING_S, self._transport.disconnect, False)


class _Listener(WSListener):
    def __init__(self, application: Any, path: str) -> None:
        self._application, self._path = application, path
        self._pieces, self._kind = bytearray(), BINARY  # of a message that comes in fragments

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._socket = _Socket(transport)
        scope = {"type": "websocket", "path": self._path, "headers": [], "socket": self._socket}
        _consumers.add(consumer := asyncio.create_task(self._application(scope, None, None)))
        consumer.add_done_callback(_consumers.discard)

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        kind = frame.msg_type
        if kind == BINARY and frame.fin:
            self._socket.take(frame.get_payload_as_bytes())
        elif kind == WSMsgType.CLOSE:
            self._socket.close(CLOSE_NORMAL)
            transport.disconnect()
        elif kind in (BINARY, TEXT, WSMsgType.CONTINUATION):
            self._kind = self._kind if kind == WSMsgType.CONTINUATION else kind
            self._pieces += frame.get_payload_as_memoryview()
            if len(self._pieces) > MAX_FRAME_BYTES:
                self._pieces.clear()
                self._socket.close(CLOSE_TOO_BIG)
            elif frame.fin:
                whole, self._pieces = bytes(self._pieces), bytearray()
                self._socket.take(whole.decode(errors="replace") if self._kind == TEXT else whole)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._socket.take(None)
