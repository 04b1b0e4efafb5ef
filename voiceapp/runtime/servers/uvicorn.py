import asyncio
import socket
from contextlib import nullcontext
from typing import Any

import uvicorn
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from voiceapp.runtime.servers import call_socket
from voiceapp.runtime.servers.stopping import stop_on_signals


class Upgrade(WebSocketsSansIOProtocol):
    def data_received(self, data: bytes) -> None:
        if self.handshake_initiated or not call_socket.is_for_a_call(data):
            super().data_received(data)
            return
        self.connections.remove(self)
        self.transport.pause_reading()
        # Once we return, uvicorn makes us the transport's protocol. That must come first.
        self.loop.call_soon(call_socket.take_over, self.app, self.transport, data)


def server_for(application: Any) -> uvicorn.Server:
    config = uvicorn.Config(
        application,
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,  # the application does this, for either server
        timeout_graceful_shutdown=2,
        ws=Upgrade,
        ws_max_size=call_socket.MAX_FRAME_BYTES,
        ws_per_message_deflate=False,  # audio hardly shrinks
    )
    server = uvicorn.Server(config)
    server.capture_signals = nullcontext  # type: ignore[assignment, method-assign]
    return server


def run(application: Any, listener: socket.socket) -> None:
    server = server_for(application)
    with asyncio.Runner(loop_factory=server.config.get_loop_factory()) as runner:
        stop_on_signals(runner.get_loop(), lambda: setattr(server, "should_exit", True))
        runner.run(server.serve([listener]))
