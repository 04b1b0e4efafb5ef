"""The processor time of each page of the desk and the admin, with many stored calls and with few.

`python -m tests.benchmarks.desk_pages [--calls N]` fills an installation to a hundredth of N
calls, and then to N. For PostgreSQL, run it after `python -m tests.support.programs`: the
time is then by the clock, since the database has a process of its own.
"""

import argparse
import random
import time
from datetime import timedelta

from django.db import connection
from django.urls import reverse
from django.utils import timezone

from tests.support.scratch import demo_installation

REPEATS = 9
CALLS_AN_ORDER = 10
SCALE = 100
SYLLABLES = [start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiou"]


def made_up_order(n):
    from orders.store.records import OrderRecord

    chance = random.Random(n)
    first, last = ("".join(chance.choices(SYLLABLES, k=length)) for length in (2, 4))
    contact = {"email": f"{first}.{last}@example.com", "phone": f"+4477009{n:05}"}
    return OrderRecord(f"A-{10_000 + n}", status="shipped", name=f"{first} {last}", **contact)


def fill_to(calls):
    """Gives the last order, whose customer has as many calls at either size."""
    from orders.models import Shop
    from orders.store.writing import save_orders
    from tests.support.past import add_past_calls
    from tools.signals import sweeping
    from voiceapp.calls.models import Call

    orders = [made_up_order(n) for n in range(calls // CALLS_AN_ORDER)]
    save_orders(Shop.objects.get(is_demo=True), orders)
    add_past_calls(calls - Call.objects.count())
    began = time.process_time()
    sweeping.send(None)
    print(f"Counted and indexed {calls:,} calls in {time.process_time() - began:.0f} s")
    if connection.vendor == "postgresql":  # as it would by itself within a minute
        connection.cursor().execute("VACUUM ANALYZE")
    return orders[-1]


def pages(order):
    """Each is a name, an address, and what to post, if anything."""
    from django.contrib import admin

    from orders.models import Case
    from voiceapp.calls.models import Call

    call, today = Call.objects.earliest("started_at").pk, timezone.localdate()
    words = ["", "order", "A-10007+refunds", "nowhere", "zq", "07700+999999"]
    filters = ["outcome=failed", "outcome=answered", "rating=bad"]
    plain = [
        *(f"calls/?words={each}" for each in words),
        *(f"calls/?{each}" for each in filters),
        *(f"reports/?first={today - timedelta(days)}" for days in (29, 89, 365)),
        *("", "reports/calls.csv", "inbox/", "inbox/?show=closed"),
        *("teaching/", "teaching/1/", "hours/", "audit/", "team/", "customers/"),
    ]
    for page in plain:
        yield f"/desk/{page}", f"/desk/{page}", None
    yield "a call", reverse("desk:call", args=[call]), None
    yield "a call on the board", f"/desk/?call={call}", None
    yield "a case", reverse("desk:case", args=[Case.objects.exclude(order=None)[0].pk]), None
    for field in ("email", "name", "phone", "number"):
        yield f"customer data by {field}", "/desk/customers/", {"customer": getattr(order, field)}
    yield "customer data of nobody", "/desk/customers/", {"customer": "Nobody Known"}
    yield "/admin/", "/admin/", None
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        yield f"{name} list", reverse(f"{name}_changelist"), None
        if row := model.objects.first():
            yield f"{name} page", reverse(f"{name}_change", args=[row.pk]), None


def measure(client, order):
    """The shortest time of each page in ms, which other work on the machine disturbs least."""
    best = {}
    clock = time.process_time if connection.vendor == "sqlite" else time.perf_counter
    for name, url, data in pages(order):
        times = []
        for _ in range(REPEATS):
            began = clock()
            response = client.post(url, data) if data else client.get(url)
            times.append(1000 * (clock() - began))
            assert response.status_code < 400, name
        best[name] = min(times)
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    calls = parser.parse_args().calls
    with demo_installation(VOICEAPP_ALLOWED_HOSTS="testserver"):
        from tests.support.desk import colleague, signed_in
        from voiceapp.desk.roles import Role

        client = signed_in(colleague("admin", Role.ADMIN))
        few, many = (measure(client, fill_to(count)) for count in (calls // SCALE, calls))
    print(f"{calls // SCALE:>9,} {calls:>9,}  ratio  ms on {connection.vendor}")
    for name, ms in many.items():
        print(f"{few[name]:9.1f} {ms:9.1f} {ms / few[name]:6.1f}  {name}")


if __name__ == "__main__":
    main()
