"""Start-up, each command, the public pages, webhooks and phone calls, at two sizes of shop.

`python -m tests.benchmarks.commands`. Commands are timed once each, start-up included; requests
are the median of 30. Calls are on a fake provider. Linux only.
"""

import hmac
import json
import statistics
import tempfile
import time
from base64 import b64encode
from pathlib import Path

import httpx2
import psutil
from twilio.request_validator import RequestValidator

from tests.benchmarks.orders import write_file
from tests.fakes import twilio
from tests.fakes.realtime import FakeProvider
from tests.support.programs import Installation

SIZES = (2_000, 20_000)  # orders; there is a phone call at once for each 400
ADD_WEBHOOK = """
from orders.models import Shop
print(Shop.objects.get(is_demo=False).sources.create(kind="json", secret="secret").token)
"""


def timed(work, *arguments, times=1, **options):
    spans = []
    for _ in range(times):
        began = time.perf_counter()
        work(*arguments, **options)
        spans.append(1000 * (time.perf_counter() - began))
    return statistics.median(spans)


def commands(site, folder, orders):
    yield "first command, which migrates", timed(site.run, "export_tools")
    yield "load_demo", timed(site.run, "load_demo")
    yield "import_orders", timed(site.run, "import_orders", write_file(folder, orders))
    for line in (["export_orders"], ["export_tools"], ["doctor"], ["call", "Hello"]):
        yield line[0], timed(site.run, *line, check=False)
    yield "backup", timed(site.run, "backup", folder / "backup.tar.gz")


def requests(site, server):
    token = site.run("shell", "--no-imports", "-c", ADD_WEBHOOK).stdout.strip()
    numbers = iter(range(1000, 2000))
    with httpx2.Client(base_url=server.url, trust_env=False) as client:

        def post_order():
            order = {"number": f"#{next(numbers)}", "status": "delivered"}
            body = json.dumps(order | {"updated_at": "2099-01-01T00:00:00Z"}).encode()
            signature = {"X-Voiceapp-Signature": b64encode(hmac.digest(b"secret", body, "sha256"))}
            client.post(f"/webhooks/{token}/", content=body, headers=signature).raise_for_status()

        for path in ("/", "/widget.js", "/healthz"):
            yield f"GET {path}", timed(client.get, path, times=30)
        yield "POST /api/calls/", timed(client.post, "/api/calls/", times=30)
        yield "an order's webhook", timed(post_order, times=30)
        url, fields = f"{server.url}/twilio/voice/", {"From": "+15550100", "To": "+15550199"}
        signed = RequestValidator(twilio.AUTH_TOKEN).compute_signature(url, fields)
        ring = {"data": fields, "headers": {"X-Twilio-Signature": signed}}
        yield "Twilio's webhook", timed(client.post, url, times=30, **ring)


def phone_calls(server, number):
    calls = [twilio.PhoneCall(server.url, From=f"+1555010{n:04}") for n in range(number)]
    time.sleep(2)
    process = psutil.Process(server.process.pid)
    before = sum(process.cpu_times()[:2])
    time.sleep(5)
    yield (
        "CPU a second of a phone call",
        1000 * (sum(process.cpu_times()[:2]) - before) / 5 / number,
    )
    for call in calls:
        call.hang_up()


def measure(orders):
    with tempfile.TemporaryDirectory() as name, FakeProvider("xai") as provider:
        folder = Path(name)
        variables = {"TWILIO_AUTH_TOKEN": twilio.AUTH_TOKEN, "VOICEAPP_MAX_CALLS": "1000"}
        site = Installation(folder / "data", **provider.environ, **variables)
        yield from commands(site, folder, orders)
        server, began = site.server(), time.perf_counter()
        site.env["VOICEAPP_PUBLIC_URL"] = server.url
        with server:
            yield "serve, until it listens", 1000 * (time.perf_counter() - began)
            yield from requests(site, server)
            yield from phone_calls(server, orders // 400)


if __name__ == "__main__":
    columns = [dict(measure(size)) for size in SIZES]
    print(f"{'ms':32}", *(f"{size:>9,}" for size in SIZES), "orders")
    for what in columns[0]:
        print(f"{what:32}", *(f"{column[what]:9.1f}" for column in columns))
