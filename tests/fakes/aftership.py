"""AfterShip's Tracking API, as far as we use it, after the models and error codes of its SDK.

`python -m tests.fakes.aftership PORT` runs it alone. Its key is `KEY`, and the last digit of a
tracking number picks the parcel's story from `STORIES`.
"""

import json
import re
import sys
import threading
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

KEY = "asat_test_key"
PATH = "/tracking/2026-07/trackings"
ERROR_TYPES = {400: "BadRequest", 401: "Unauthorized", 404: "NotFound", 429: "TooManyRequests"}
SLUGS = {"dhl", "dpd", "fedex", "ups", "usps", "royal-mail", "colissimo"}
STORIES = [
    ("InTransit", "InTransit_003", "Arrival scan"),
    ("InfoReceived", "InfoReceived_001", "Info Received"),
    ("InTransit", "InTransit_003", "Arrival scan"),
    ("OutForDelivery", "OutForDelivery_001", "Out for Delivery"),
    ("AvailableForPickup", "AvailableForPickup_001", "Available for pickup"),
    ("Delivered", "Delivered_001", "Delivered"),
    ("AttemptFail", "AttemptFail_001", "Failed Attempt"),
    ("Exception", "Exception_016", "Delayed (Processing issue)"),
    ("Exception", "Exception_010", "Returning to sender"),
    ("Pending", "Pending_001", "Pending"),
]


class Refusal(Exception):
    def __init__(self, code, message):
        self.code, self.message = code, message


def story(number, now):
    """What the carrier knows of a parcel."""
    tag, subtag, message = STORIES[int(number[-1]) if number[-1].isdigit() else 0]
    state = {"tag": tag, "subtag": subtag, "subtag_message": message}
    at = (now - timedelta(days=1)).strftime("%Y-%m-%dT15:30:00+01:00")
    place = "Corner News, 4 Mill Lane, Leeds" if tag == "AvailableForPickup" else "LEEDS, GB"
    first = {"checkpoint_time": f"{now - timedelta(days=3):%Y-%m-%d}", "tag": "InfoReceived"}
    last = {
        "checkpoint_time": at,
        "city": "LEEDS",
        "location": place,
        "message": "Seen by A. BYRON",
    }
    estimate = {"type": "specific", "datetime": f"{now + timedelta(days=2):%Y-%m-%d}"}
    return state | {
        "checkpoints": {"Pending": [], "InfoReceived": [first]}.get(tag, [first, last | state]),
        "latest_estimated_delivery": estimate if tag == "InTransit" else None,
        "shipment_delivery_date": at if tag == "Delivered" else None,
        "return_to_sender": subtag == "Exception_010",
        "pickup_location": None,
    }


class FakeAfterShip(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.now = datetime.now
        self.registered = {}  # the body that registered each number
        self.undetected = set()  # numbers whose carrier it cannot tell
        self.outage = None  # a status to answer everything with
        self.requests = []
        self._unread = set()  # a new number is pending at the first look

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def find(self, query):
        _allow_only(query, "tracking_numbers", "limit")
        numbers = query.get("tracking_numbers", ",".join(self.registered)).split(",")
        if "tracking_numbers" in query and len(numbers) > 50:
            raise Refusal(4008, "The value of `tracking_numbers` is invalid.")
        found = [self._tracking(each) for each in numbers if each in self.registered]
        self._unread -= set(numbers)
        pagination = {"total": len(found), "next_cursor": None, "has_next_page": False}
        return {"pagination": pagination, "trackings": found[: int(query.get("limit", 100))]}

    def register(self, body):
        _allow_only(body, "tracking_number", "slug", "destination_postal_code")
        if not (number := body.get("tracking_number")):
            raise Refusal(4007, "`tracking_number` is required.")
        if not re.fullmatch(r"[A-Z0-9./_-]{4,100}", number):
            raise Refusal(4005, "The value of `tracking_number` is invalid.")
        if "slug" in body and body["slug"] not in SLUGS:
            raise Refusal(4010, "The value of `slug` is invalid.")
        if "slug" not in body and number in self.undetected:
            raise Refusal(4012, "The carrier cannot be told from this tracking number.")
        if number in self.registered:
            raise Refusal(4003, "Tracking already exists.")
        self.registered[number] = body
        self._unread.add(number)
        return self._tracking(number)

    def _tracking(self, number):
        known = story("9" if number in self._unread else number, self.now())
        slug = self.registered[number].get("slug", "ups")
        return {"id": uuid4().hex, "tracking_number": number, "slug": slug} | known


def _allow_only(given, *names):
    if others := given.keys() - set(names):
        raise Refusal(4008, f"The value of `{min(others)}` is invalid.")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self._answer(200, lambda: self.server.find(query))

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self._answer(201, lambda: self.server.register(self._json(body)))

    def _json(self, body):
        try:
            if self.headers.get_content_type() == "application/json":
                return dict(json.loads(body))
        except (TypeError, ValueError):
            pass
        raise Refusal(4001, "Invalid JSON data.")

    def _answer(self, status, work):
        self.server.requests.append(self.command)
        try:
            if self.server.outage:
                raise Refusal(self.server.outage, "Something went wrong.")
            if self.headers["as-api-key"] != KEY:
                raise Refusal(401, "The API key is invalid.")
            if urlsplit(self.path).path != PATH:
                raise Refusal(404, "The URI requested is invalid.")
            reply = {"meta": {"code": status}, "data": work()}
        except Refusal as refusal:
            status = 400 if refusal.code > 999 else refusal.code
            kind = ERROR_TYPES.get(status, "InternalError")
            meta = {"code": refusal.code, "message": refusal.message, "type": kind}
            reply = {"meta": meta, "data": {}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    fake = FakeAfterShip(int(sys.argv[1]) if sys.argv[1:] else 0)
    print(f"API address {fake.url}, key {KEY}", flush=True)
    print(f"Serve with VOICEAPP_ALLOWED_PRIVATE_HOSTS={fake.host}", flush=True)
    fake.serve_forever()
