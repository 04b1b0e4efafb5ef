import socket
from math import inf
from typing import Any

from daphne.server import Server, twisted_loop

from voiceapp.servers import MAX_FRAME_BYTES, PING_EVERY_S, PING_TIMEOUT_S
from voiceapp.servers.stopping import stop_on_signals


def run(application: Any, listener: socket.socket) -> None:
    def ping_regardless() -> None:
        """daphne pings only a quiet client, so one that sends but never reads passes for alive."""
        server.ws_factory.setProtocolOptions(
            autoPingInterval=PING_EVERY_S, autoPingRestartOnAnyTraffic=False
        )

    server = Server(
        application,
        endpoints=[f"fd:fileno={listener.detach()}"],
        signal_handlers=False,
        ping_interval=inf,
        ping_timeout=PING_TIMEOUT_S,
        websocket_max_message_size=MAX_FRAME_BYTES,
        verbosity=0,
        ready_callable=ping_regardless,
    )
    stop_on_signals(twisted_loop, server.stop)
    server.run()
