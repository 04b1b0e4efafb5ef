import asyncio
import socket
from contextlib import nullcontext
from typing import Any

import uvicorn
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from voiceapp.servers import MAX_FRAME_BYTES, PING_EVERY_S, PING_TIMEOUT_S
from voiceapp.servers.stopping import stop_on_signals


class AudioSocket(WebSocketsSansIOProtocol):
    def send_receive_event_to_app(self) -> None:
        """Keep reading while the application keeps up: a pause costs two system calls a frame."""
        if self.curr_msg_data_type == "bytes" and self.queue.empty() and not self.close_sent:
            self.queue.put_nowait({"type": "websocket.receive", "bytes": b"".join(self.frames)})
        else:
            super().send_receive_event_to_app()

    def keepalive_timeout(self) -> None:
        """Closing waits for what is unsent, which a client that does not read never takes."""
        super().keepalive_timeout()
        self.transport.abort()


def run(application: Any, listener: socket.socket) -> None:
    config = uvicorn.Config(
        application,
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,  # the application does this, for either server
        timeout_graceful_shutdown=2,
        ws=AudioSocket,
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,  # it costs a third more CPU, and audio hardly shrinks
        ws_ping_interval=PING_EVERY_S,
        ws_ping_timeout=PING_TIMEOUT_S,
    )
    server = uvicorn.Server(config)
    server.capture_signals = nullcontext  # type: ignore[assignment, method-assign]
    with asyncio.Runner(loop_factory=config.get_loop_factory()) as runner:
        stop_on_signals(runner.get_loop(), lambda: setattr(server, "should_exit", True))
        runner.run(server.serve([listener]))
