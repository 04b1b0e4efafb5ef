"""What the fake shops share: a server on loopback, a cast of orders, and a command line."""

import argparse
import hmac
import json
import pkgutil
import sys
import threading
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import httpx2

ADA = {
    "first_name": "Ada",
    "last_name": "Byron",
    "email": "ada@example.com",
    "phone": "+44 7700 900123",
    "street": "12 Engine Row",
    "city": "London",
    "postcode": "N1 9GU",
}
ITEMS = (("Blue teapot", 1, "30.00"), ("Mug", 2, "7.75"))  # title, quantity, unit price
FIRST_NUMBER = 1001


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: Any
    body: bytes


class Response(NamedTuple):
    status: int
    body: Any  # JSON, or else HTML as a string
    headers: dict = {}


class FakeShop(ThreadingHTTPServer):
    daemon_threads = True
    stories = ("add_order", "ship", "cancel", "delete")  # what `POST /_fake/NAME` may call
    credentials = {}

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.lock = threading.RLock()
        self.orders = {}  # by id
        self.requests = []
        self.webhooks = []
        self.deliveries = []  # (topic, status) of each webhook sent

        self.changes = []  # (kind, what was given) of each change made through the API

        self.refusal = ""  # the reason with which it refuses every change
        self.drops_webhooks = False
        self.is_down = False
        self.clock_ahead_s = 0
        # Called with each request, outside the lock, to change the shop or to hold the reply.
        self.before_reply = self.after_reply = lambda request: None
        self._outbox = []
        self._next_number = FIRST_NUMBER

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):  # a client that gave up, or was killed
            super().handle_error(request, address)

    def answer(self, request):
        raise NotImplementedError

    def now(self):
        return datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=self.clock_ahead_s)

    def new_number(self):
        self._next_number += 1
        return self._next_number - 1

    def fill(self, count, days=50):
        """So many orders over the last days. All but the latest tenth have been shipped."""
        for place in range(count):
            days_ago = days * (count - place) / count
            email = f"customer{self._next_number}@example.com"
            number = self.add_order(days_ago=days_ago, email=email)
            if place < count * 0.9:
                self.ship(number, days_ago=days_ago * 0.98)

    def post_later(self, topic, address, payload, secret, headers, then=lambda status: None):
        """Queue a webhook. `headers` makes them from the body's signature."""
        if not self.drops_webhooks:
            body = json.dumps(payload).encode()
            signature = b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()
            self._outbox.append((topic, address, body, headers(signature), then))

    def deliver(self):
        """Send the queued webhooks, and wait for their answers."""
        with self.lock:
            outbox, self._outbox = self._outbox, []
        for topic, address, body, headers, then in outbox:
            status = post(address, body, headers | {"Content-Type": "application/json"})
            self.deliveries.append((topic, status))
            then(status)

    def play(self, name, arguments):
        """For someone who tries the product: call a story, or set the attributes that tests do."""
        if name == "set" and arguments.keys() <= vars(self).keys():
            vars(self).update(arguments)
            return Response(200, arguments)
        if name == "requests":
            return Response(200, [f"{each.method} {each.path}" for each in self.requests])
        if name == "changes":
            return Response(200, self.changes)
        if name not in self.stories:
            return Response(
                404, {"error": f"Use set, requests, changes, {', '.join(self.stories)}."}
            )
        try:
            return Response(200, {"result": getattr(self, name)(**arguments)})
        except (TypeError, LookupError) as error:
            return Response(400, {"error": repr(error)})

    @classmethod
    def main(cls, port):
        parser = argparse.ArgumentParser(description=cls.__doc__)
        parser.add_argument("--port", type=int, default=port)
        parser.add_argument("--orders", type=int, default=20, help="how many to start with")
        parser.add_argument("--set", type=json.loads, default={}, help="attributes, as JSON")
        options = parser.parse_args()
        shop = cls(options.port)
        shop.fill(options.orders)
        vars(shop).update(options.set)
        print(f"Run voiceapp with VOICEAPP_ALLOWED_PRIVATE_HOSTS={shop.host}")
        for label, value in {"Address": shop.url, **cls.credentials}.items():
            print(f"{label}: {value}")
        print(f"Orders are numbered from {FIRST_NUMBER}, with the postcode {ADA['postcode']}.")
        print(f"To change one, post JSON to {shop.url}/_fake/ and one of: {', '.join(cls.stories)}")
        print(f"""  curl {shop.url}/_fake/ship -d '{{"number": {shop._next_number - 1}}}'""")
        print(f"""  curl {shop.url}/_fake/set -d '{{"drops_webhooks": true}}'""", flush=True)
        with suppress(KeyboardInterrupt):
            shop.serve_forever()


def post(address, body, headers):
    """The status, or 0. A fake delivers to this machine only."""
    if urlsplit(address).hostname in ("127.0.0.1", "localhost"):
        with suppress(httpx2.HTTPError):
            options = {"timeout": 30, "trust_env": False, "verify": False}
            return httpx2.post(address, content=body, headers=headers, **options).status_code
    return 0


def import_all(package, path):
    """Each module of a fake's folder registers the part of the API that it plays."""
    for module in pkgutil.iter_modules(path):
        if module.name != "__main__":
            import_module(f"{package}.{module.name}")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        shop, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        if url.path.startswith("/_fake/"):
            self._send(shop.play(url.path.removeprefix("/_fake/"), json.loads(body or "{}")))
            return
        shop.requests.append(request)
        shop.before_reply(request)
        with shop.lock:
            response = Response(503, "<h1>Down</h1>") if shop.is_down else shop.answer(request)
        shop.after_reply(request)
        try:
            self._send(response)
        finally:
            shop.deliver()

    do_POST = do_PUT = do_DELETE = do_GET

    def _send(self, response):
        is_page = isinstance(response.body, str)
        body = (response.body if is_page else json.dumps(response.body)).encode()
        self.send_response(response.status)
        kind = "text/html" if is_page else "application/json"
        headers = {"Content-Type": kind, "Content-Length": len(body), **response.headers}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.server.now().timestamp())

    def log_message(self, *_):
        pass
