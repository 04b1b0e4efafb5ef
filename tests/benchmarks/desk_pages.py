"""How long each page of the desk and the admin takes, over HTTP, with many stored calls.

`python -m tests.benchmarks.desk_pages [--calls N]`. For PostgreSQL, run that after
`python -m tests.support.programs`.
"""

import argparse
import statistics
import time
from datetime import timedelta

import httpx2
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from tests.support.scratch import demo_installation

REPEATS = 7
CALLS_AN_ORDER = 10


def fill(calls):
    from orders.models import Shop
    from orders.store.records import OrderRecord
    from orders.store.writing import save_orders
    from tests.support.past import add_past_calls
    from tools.signals import sweeping

    orders = (
        OrderRecord(f"A-{n}", status="shipped", email=f"c{n}@example.com", name=f"Customer {n}")
        for n in range(calls // CALLS_AN_ORDER)
    )
    save_orders(Shop.objects.get(is_demo=True), orders)
    add_past_calls(calls)
    sweeping.send(None)


def pages():
    from django.contrib import admin

    from voiceapp.calls.models import Call

    call, today = Call.objects.earliest("started_at").pk, timezone.localdate()
    searches = ["", "words=order", "words=A-77+refunds", "words=nowhere", "outcome=failed"]
    yield from (f"/desk/calls/?{query}" for query in searches)
    yield from (f"/desk/reports/?first={today - timedelta(days)}" for days in (29, 89, 365))
    yield from (f"/desk/{page}" for page in ["", f"?call={call}", f"calls/{call}/"])
    yield from (f"/desk/{page}" for page in ["reports/calls.csv", "inbox/", "inbox/?show=closed"])
    yield from (f"/desk/{page}/" for page in ["hours", "audit", "team", "customers"])
    yield "/admin/"
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        yield reverse(f"{name}_changelist")
        if row := model.objects.first():
            yield reverse(f"{name}_change", args=[row.pk])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    calls = parser.parse_args().calls
    with demo_installation(VOICEAPP_ALLOWED_HOSTS="testserver") as installation:
        from tests.support.desk import colleague, signed_in
        from voiceapp.desk.roles import Role

        fill(calls)
        client = signed_in(colleague("admin", Role.ADMIN))
        cookies = {"sessionid": client.cookies["sessionid"].value}
        print(f"{calls:,} calls on {connection.vendor}\nmedian ms  worst ms  queries  page")
        with (
            installation.server() as server,
            httpx2.Client(cookies=cookies, trust_env=False) as web,
        ):
            for page in pages():
                with CaptureQueriesContext(connection) as queries:
                    client.get(page)
                count, times = len(queries), []
                for _ in range(1 + REPEATS):  # the first compiles its templates
                    began = time.perf_counter()
                    assert not web.get(server.url + page, timeout=60).is_error, page
                    times.append(1000 * (time.perf_counter() - began))
                median, worst = statistics.median(times[1:]), max(times[1:])
                print(f"{median:9.0f} {worst:9.0f} {count:8}  {page}")


if __name__ == "__main__":
    main()
