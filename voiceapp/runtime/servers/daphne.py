import asyncio
import socket
from typing import Any

from daphne.server import Server, twisted_loop
from daphne.ws_protocol import WebSocketProtocol

from voiceapp.runtime.servers import call_socket
from voiceapp.runtime.servers.stopping import stop_on_signals


class Upgrade(WebSocketProtocol):
    def dataReceived(self, data: bytes) -> None:
        if self.state == self.STATE_CONNECTING and call_socket.is_for_a_call(data):
            # daphne goes on with the transport after we return.
            self._leaving = twisted_loop.create_task(self._leave_twisted(data))
        else:
            super().dataReceived(data)

    async def _leave_twisted(self, request: bytes) -> None:
        self.transport.pauseProducing()
        connection = socket.socket(fileno=self.transport.getHandle().detach())
        self.transport.abortConnection()  # with no descriptor left, it can only tidy up
        transport, _ = await twisted_loop.connect_accepted_socket(asyncio.Protocol, connection)
        call_socket.take_over(self.factory.server_class.application, transport, request)


def run(application: Any, listener: socket.socket) -> None:
    server: Server = Server(
        application,
        endpoints=[f"fd:fileno={listener.detach()}"],
        signal_handlers=False,
        verbosity=0,
        ready_callable=lambda: setattr(server.ws_factory, "protocol", Upgrade),
    )
    stop_on_signals(twisted_loop, server.stop)
    server.run()
