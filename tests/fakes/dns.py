"""A name server on loopback that gives every name the same IPv4 addresses."""

import socket
import struct
import threading
from socketserver import BaseRequestHandler, UDPServer


class FakeDns(UDPServer):
    def __init__(self, *addresses):
        super().__init__(("127.0.0.1", 0), _Answer)
        self.addresses, self.port = addresses, self.server_address[1]
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Answer(BaseRequestHandler):
    def handle(self):
        (query, sender), addresses = self.request, self.server.addresses
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(addresses), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 600, 4)  # the name asked for, A, IN, TTL, size
        answers = b"".join(record + socket.inet_aton(each) for each in addresses)
        sender.sendto(header + query[12:] + answers, self.client_address)
