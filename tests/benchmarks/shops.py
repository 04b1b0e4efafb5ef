"""A connected shop's first load: its time and memory, or the wait of live calls meanwhile.

    python -m tests.benchmarks.shops load [--orders 2000 20000] [--kind shopify woocommerce]
    python -m tests.benchmarks.shops live [--orders 5000] [--kind woocommerce]

The fake runs in a process of its own, and Shopify's has no rate limit here.
"""

import argparse
import json
import os
import sys
import time
from contextlib import contextmanager

from tests.benchmarks.orders import spread, start
from tests.fakes.shopify import FakeShopify
from tests.fakes.woocommerce import FakeWooCommerce
from tests.support.programs import Program, free_port
from tests.support.scratch import demo_installation

FAKES = {fake.kind: fake for fake in (FakeShopify, FakeWooCommerce)}


@contextmanager
def running_fake(kind, count):
    """Gives an unsaved connection to it."""
    from orders.models import Connection, Shop

    port, unlimited = free_port(), json.dumps({"restore_rate": 10**9})
    command = [sys.executable, "-m", f"tests.fakes.{kind}", "--port", str(port)]
    fake = Program([*command, "--orders", str(count), "--set", unlimited])
    fake.is_ready = lambda: "Address" in fake.log
    client_id, secret = list(FAKES[kind].credentials.values())[:2]
    with fake:
        shop = Shop.objects.create(name=kind, slug=f"{kind}-{count}")
        url = f"http://127.0.0.1:{port}"
        yield Connection(
            name=kind, kind=kind, shop=shop, url=url, client_id=client_id, client_secret=secret
        )


def time_load(installation, connection, count):
    connection.save()
    began, process = time.perf_counter(), start("sync_orders", "--shop", connection.shop.slug)
    _pid, status, usage = os.wait4(process.pid, 0)
    assert (status, connection.orders_read()) == (0, count)
    print(
        f"{connection.kind}, {count} orders: {time.perf_counter() - began:.1f} s, of which "
        f"{usage.ru_utime + usage.ru_stime:.1f} s of our processor time; "
        f"{usage.ru_maxrss / 1024:.0f} MB",
        flush=True,
    )


def time_calls(installation, connection, count):
    """Typed calls, while the server's own worker loads."""
    from orders.models import Connection, Shop
    from orders.store.records import OrderRecord
    from orders.store.writing import save_orders
    from tests.support.caller import Caller
    from tests.support.waiting import eventually

    def call():
        caller = Caller(server.url)
        caller.hears()
        time.sleep(0.2)
        began = time.perf_counter()
        assert "shipped" in caller.ask("Where is my order 777777? My postcode is 75011.")
        wait = time.perf_counter() - began
        caller.hang_up()
        return wait

    save_orders(Shop.default(), [OrderRecord("777777", "shipped", postcode="75011")])
    with installation.server() as server:
        print("idle:", spread([call() for _ in range(17)][2:]), flush=True)
        connection.save()
        eventually(connection.orders_read)
        waits = []
        while Connection.objects.get(pk=connection.pk).is_loading:
            waits.append(call())
        print(f"{connection.kind}, loading {count} orders:", spread(waits), flush=True)


def main():
    benchmarks = {"load": time_load, "live": time_calls}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--orders", type=int, nargs="+", default=[2000, 20_000])
    parser.add_argument("--kind", choices=FAKES, nargs="+", default=list(FAKES))
    options = parser.parse_args()
    with demo_installation(VOICEAPP_ALLOWED_PRIVATE_HOSTS="127.0.0.1") as installation:
        for kind in options.kind:
            for count in options.orders:
                with running_fake(kind, count) as connection:
                    benchmarks[options.benchmark](installation, connection, count)
                    connection.note(is_on=False)


if __name__ == "__main__":
    main()
