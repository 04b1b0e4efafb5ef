"""A way to the server that can go silent, as a network does: nothing is closed or refused."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Network(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, server_url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.far_end = ("127.0.0.1", urlsplit(server_url).port)
        self.loses = None  # a connection that carries these bytes carries nothing more
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def cut(self, at=b""):
        self.loses = at

    def mend(self):
        self.loses = None


class _Relay(BaseRequestHandler):
    is_lost = False

    def handle(self):
        with socket.create_connection(self.server.far_end) as far:
            threading.Thread(target=self._carry, args=[far, self.request], daemon=True).start()
            self._carry(self.request, far)

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                loses = self.server.loses
                self.is_lost |= loses is not None and loses in data
                if not self.is_lost:
                    sink.sendall(data)
            if not self.is_lost:
                sink.shutdown(socket.SHUT_WR)
