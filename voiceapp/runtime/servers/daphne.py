import socket
from collections.abc import Callable
from math import inf
from typing import Any

from daphne.http_protocol import HTTPFactory
from daphne.server import Server, twisted_loop

from voiceapp.runtime import sockets
from voiceapp.runtime.servers.daphne_request import StreamedRequest
from voiceapp.runtime.stopping import Drain, stop_on_signals


def run(
    application: Any, listener: socket.socket, listen: Callable[[], None], drain: Drain
) -> None:
    def set_options(**options: Any) -> None:
        """Autobahn's WebSocket options that daphne has no argument for."""
        server.ws_factory.setProtocolOptions(allowNullOrigin=True, **options)  # or it is reset

    def build_protocol(address: Any) -> Any:
        protocol = HTTPFactory.buildProtocol(server.http_factory, address)
        protocol.requestFactory = StreamedRequest
        return protocol

    def on_ready() -> None:
        server.http_factory.buildProtocol = build_protocol
        set_options(
            autoPingInterval=sockets.PING_EVERY_S,
            autoPingRestartOnAnyTraffic=False,
            closeHandshakeTimeout=sockets.CLOSE_TIMEOUT_S,
            failByDrop=False,  # send a close code
        )

    async def refuse_sockets_and_drain(timeout_s: float) -> None:
        # While a call is live, any further upgrade gets 503, so the proxy tries another server.
        set_options(maxConnections=1)
        await drain(timeout_s)

    server = Server(
        application,
        endpoints=[f"fd:fileno={listener.fileno()}"],
        signal_handlers=False,
        verbosity=0,
        websocket_max_message_size=sockets.MAX_MESSAGE_BYTES,
        ping_timeout=sockets.PING_TIMEOUT_S,
        ping_interval=inf,  # daphne pings only a silent client, and a caller streams audio
        ready_callable=on_ready,
    )
    stop_on_signals(twisted_loop, refuse_sockets_and_drain, server.stop)
    listen()
    listener.detach()  # Twisted closes it
    server.run()
