"""Import speed and memory, the wait of live calls meanwhile, and look-up time.

    python -m tests.benchmarks.orders import [--orders 100000] [--format csv|json|xlsx]
    python -m tests.benchmarks.orders admin [--orders 100000]
    python -m tests.benchmarks.orders live [--orders 100000] [--through command|admin]
    python -m tests.benchmarks.orders lookup [--orders 10000 1000000]

For PostgreSQL, put `python -m tests.support.programs` in front.
"""

import argparse
import csv
import io
import os
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import django
import psutil

SHOPIFY_COLUMNS = 79


def rows(count):
    """A Shopify export as wide as a real one, with 2.5 items an order on average."""
    titles = ["Name", "Email", "Financial Status", "Fulfillment Status", "Fulfilled at", "Currency"]
    titles += ["Total", "Created at"]
    titles += [f"Shipping {part}" for part in ("Name", "Address1", "City", "Zip", "Country")]
    titles += ["Phone", "Id", *(f"Lineitem {x}" for x in ("quantity", "name", "price", "sku"))]
    padding = SHOPIFY_COLUMNS - len(titles)
    yield titles + [f"Other {n}" for n in range(padding)]
    for n in range(count):
        at = f"2026-{n % 12 + 1:02}-{n % 28 + 1:02} 10:{n % 60:02}:{n % 59:02} -0500"
        email, shipping = f"customer{n // 2}@example.com", ["fulfilled", at] if n % 4 else ["", ""]
        order = [f"#{n + 1000}", email, "paid", *shipping, "USD", f"{n % 900}.50", at]
        order += [f"Customer {n // 2}", f"{n} High Street", "Springfield", f"{n % 90000 + 10000}"]
        order += ["US", f"+1202{n:07}", str(5 * 10**12 + n)]
        for place in range(n % 4 + 1):
            product = (n * 7 + place) % 5000
            item = ["1", f"Product {product} in blue", f"{product % 90}.99", f"SKU-{product}"]
            yield order + item + ["0.00" if n % 3 == 0 else "" for n in range(padding)]
            order = [order[0], email, *[""] * 5, at, *[""] * 7]


def write_workbook(path, table):
    """With each text listed once, as Excel saves it. openpyxl would put them in the cells."""
    import openpyxl

    openpyxl.Workbook().save(empty := io.BytesIO())
    texts, space = {}, 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    parts = sheet, listed = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
    with ZipFile(empty) as model, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in set(model.namelist()).difference(parts):
            book.writestr(name, model.read(name))
        with io.TextIOWrapper(book.open(sheet, "w")) as xml:
            xml.write(f"<worksheet {space}><sheetData>")
            for line, row in enumerate(table, 1):
                cells = (
                    f'<c r="{letter}{line}" t="s"><v>{texts.setdefault(text, len(texts))}</v></c>'
                    for letter, text in zip(string.ascii_uppercase, row, strict=False)
                    if text
                )
                xml.write(f'<row r="{line}">{"".join(cells)}</row>')
            xml.write("</sheetData></worksheet>")
        with io.TextIOWrapper(book.open(listed, "w")) as xml:
            xml.write(f"<sst {space}>")
            xml.writelines(f"<si><t>{text}</t></si>" for text in texts)
            xml.write("</sst>")


def write_file(folder, count, format="csv"):
    path = folder / f"orders-{count}.{format}"
    if format == "xlsx":
        write_workbook(path, (row[:19] for row in rows(count)))
        return path
    with path.open("w", newline="") as file:
        if format == "csv":
            csv.writer(file).writerows(rows(count))
        else:
            run("import_orders", write_file(folder, count))
            run("export_orders", "--format", "json", stdout=file)
    return path


def start(*arguments, stdout=subprocess.DEVNULL):
    return subprocess.Popen([sys.executable, "-m", "voiceapp", *map(str, arguments)], stdout=stdout)


def run(*arguments, **options):
    """Its time, start-up included, and its peak memory."""
    began, process = time.perf_counter(), start(*arguments, **options)
    _pid, status, usage = os.wait4(process.pid, 0)
    assert not status
    return f"{cost(began, usage.ru_utime + usage.ru_stime)}, {usage.ru_maxrss / 1024:.0f} MB"


def cost(began, processor_s):
    return f"{time.perf_counter() - began:.1f} s ({processor_s:.1f} s of processor)"


def spread(seconds):
    ms = sorted(1000 * each for each in seconds)
    return (
        f"median {statistics.median(ms):.1f} ms, p99 {ms[len(ms) * 99 // 100]:.1f} ms, "
        f"worst {ms[-1]:.1f} ms ({len(ms)} samples)"
    )


def time_imports(folder, options):
    from orders.models import Shop

    for count in options.orders or [10_000, 100_000]:
        path = write_file(folder, count, options.format)
        shop = Shop.objects.create(name=count, slug=count)
        size = f"{count} orders, {path.stat().st_size / 1e6:.0f} MB of {options.format}"
        for name in ("first import", "same again"):
            print(f"{size}, {name}: {run('import_orders', path, '--shop', shop.slug)}", flush=True)
        assert shop.orders.count() == count


def time_lookups(folder, options):
    from django.db import connection

    from orders.models import Order, Shop
    from orders.store.records import LineRecord, OrderRecord, ShipmentRecord
    from orders.store.writing import save_orders
    from tools import running
    from tools.definitions.toolbox import toolbox_for
    from tools.models import ToolConfig
    from tools.registry import ToolContext

    def order(n):
        parts = {"lines": (LineRecord("Teapot"),), "shipments": (ShipmentRecord("UPS"),)}
        email = f"customer{n // 5}@example.com"
        return OrderRecord(f"CMD-{n}", "shipped", email=email, postcode="75011", **parts)

    tool = toolbox_for([ToolConfig(name="check_order")]).tools["check_order"]
    for count in options.orders or [10_000, 1_000_000]:
        save_orders(Shop.default(), map(order, range(Order.objects.count(), count)))
        if connection.vendor == "postgresql":
            connection.cursor().execute("ANALYZE")  # as its own daemon soon would
        for name, postcode in ("signed in", ""), ("right proof", "75011"), ("wrong proof", "69002"):
            times = []
            for n in random.sample(range(count), 500):
                email = "" if postcode else order(n).email
                context = ToolContext(call_id=f"{name} {count} {n}", email=email)
                began = time.perf_counter()
                output = running.run(tool, context, {"order_number": str(n), "postcode": postcode})
                times.append(time.perf_counter() - began)
                assert ("error" in output.json) == (name == "wrong proof")
            print(f"{connection.vendor}, {count} orders, {name}: {spread(times)}", flush=True)


def serving(folder):
    from tests.support.programs import Installation

    shared = {name: os.environ[name] for name in ["DATABASE_URL"] if name in os.environ}
    return Installation(folder, **shared).server()


def steps_of_an_upload(server, shop, path):
    """Send the file, then agree to its preview. Yields the state that each step waits in."""
    import httpx2
    from django.contrib.auth.models import User
    from django.test import Client

    from orders.admin.upload_forms import MappingForm
    from orders.models import Upload

    manager = User.objects.create_superuser("manager")
    (signed := Client()).force_login(manager, "django.contrib.auth.backends.ModelBackend")
    cookies = {"sessionid": signed.cookies["sessionid"].value, "csrftoken": "a" * 32}
    headers = {"X-CSRFToken": "a" * 32}
    admin = httpx2.Client(cookies=cookies, headers=headers, trust_env=False, timeout=60)
    url = f"{server.url}/admin/orders/upload/add/"
    admin.post(url, data={"shop": shop.pk}, files={"file": path.open("rb")})
    yield "checking"
    upload = Upload.objects.get()
    form = {field.name: field.value() or "" for field in MappingForm(upload, None)}
    admin.post(url.replace("add", f"{upload.pk}/change"), data=form | {"import": ""})
    yield "writing"


def time_admin(folder, options):
    """The same file by the command, then through the admin of an idle server."""
    from orders.models import Shop, Upload

    (count,) = options.orders or [100_000]
    path, shop = write_file(folder, count), Shop.default()
    with tempfile.TemporaryDirectory() as other:
        os.environ["VOICEAPP_DATA_DIR"] = other
        run("migrate")
        print(f"command: {run('import_orders', path)}", flush=True)
    os.environ["VOICEAPP_DATA_DIR"] = str(folder)
    with serving(folder) as server:
        process = psutil.Process(server.process.pid)
        while process.cpu_percent(2) > 5:  # it is still warming up
            pass
        began, before = time.perf_counter(), sum(process.cpu_times()[:2])
        for state in steps_of_an_upload(server, shop, path):
            while Upload.objects.get().state == state:
                time.sleep(0.1)
        print(f"admin: {cost(began, sum(process.cpu_times()[:2]) - before)}")
    assert shop.orders.count() == count


def time_live_calls(folder, options):
    """Typed calls that prove an order, and the server's answer to a ping, during an import."""
    from orders.models import Order, Shop, Upload
    from tests.support.caller import Caller
    from tools.models import ToolRun

    (count,) = options.orders or [100_000]
    run("import_orders", write_file(folder, 10))
    path = write_file(folder, count)

    def call_while(name, is_going):
        waits, pings = [], []
        while is_going(len(waits)):
            caller = Caller(server.url)
            caller.hears()
            for _ in range(5):
                began = time.perf_counter()
                assert caller.socket.ping().wait(30)
                pings.append(time.perf_counter() - began)
                time.sleep(0.05)
            began = time.perf_counter()
            assert "shipped" in caller.ask("Where is my order 1001? My postcode is 10001.")
            waits.append(time.perf_counter() - began)
            caller.hang_up()
        print(f"{name}: answer {spread(waits)}\n{name}: socket {spread(pings)}", flush=True)
        return len(waits)

    with serving(folder) as server:
        calls = call_while("warming up", lambda made: made < 2)
        calls += call_while("idle", lambda made: made < 15)
        began = time.perf_counter()
        if options.through == "command":
            process = start("import_orders", path)
            calls += call_while("importing", lambda made: process.poll() is None)
        else:
            for state in steps_of_an_upload(server, Shop.default(), path):
                calls += call_while(state, lambda made, s=state: Upload.objects.get().state == s)
        print(f"{Order.objects.count()} orders in {time.perf_counter() - began:.1f} s")
    print(f"{ToolRun.objects.filter(state='done').count()} of {calls} look-ups were recorded")


def main():
    benchmarks = {
        "import": time_imports,
        "admin": time_admin,
        "live": time_live_calls,
        "lookup": time_lookups,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--orders", type=int, nargs="+")
    parser.add_argument("--format", choices=["csv", "json", "xlsx"], default="csv")
    parser.add_argument("--through", choices=["command", "admin"], default="command")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"VOICEAPP_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "voiceapp.settings"}
        django.setup()
        run("migrate")
        benchmarks[options.benchmark](Path(folder), options)


if __name__ == "__main__":
    main()
