import asyncio
import socket
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import uvicorn
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from voiceapp.runtime.servers import picows_socket
from voiceapp.runtime.sockets import MAX_MESSAGE_BYTES
from voiceapp.runtime.stopping import Drain, stop_on_signals


class Upgrade(WebSocketsSansIOProtocol):
    """Hands a call's socket to picows, and leaves any other to uvicorn."""

    def data_received(self, data: bytes) -> None:
        if self.handshake_initiated or not data.startswith(b"GET /ws/"):
            super().data_received(data)
            return
        self.connections.remove(self)
        self.transport.pause_reading()
        # Deferred, because uvicorn sets the transport's protocol once this method returns.
        self.loop.call_soon(picows_socket.take_over, self.app, self.transport, data)


def server_for(application: Any) -> uvicorn.Server:
    config = uvicorn.Config(
        application,
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,  # the application does this, for either server
        timeout_graceful_shutdown=2,
        ws=Upgrade,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # audio hardly shrinks
    )
    server = uvicorn.Server(config)
    server.capture_signals = nullcontext  # type: ignore[assignment, method-assign]
    return server


def run(
    application: Any, listener: socket.socket, listen: Callable[[], None], drain: Drain
) -> None:
    server = server_for(application)
    with asyncio.Runner(loop_factory=server.config.get_loop_factory()) as runner:
        stop_on_signals(runner.get_loop(), drain, lambda: setattr(server, "should_exit", True))
        listen()
        runner.run(server.serve([listener]))
