import io
import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.core.cache import cache
from django.core.management import call_command

from orders.models import Order, Shop
from orders.store.records import LineRecord, OrderRecord
from orders.store.writing import save_orders
from tools import running
from tools.definitions.toolbox import toolbox_for
from tools.models import ToolConfig
from tools.registry import ToolContext


@pytest.fixture
def shop(db):
    return Shop.default()


@pytest.fixture
def add_order(shop):
    """Save an order of Ada's, with any of its values replaced."""

    def add(number="CMD-1042", shop=shop, source=None, as_of=None, **values):
        usual = {
            "status": "processing",
            "email": "ada@example.com",
            "name": "Ada Byron",
            "phone": "+44 7700 900123",
            "address": "12 Engine Row, London",
            "postcode": "SW1A 1AA",
            "total": Decimal("71.51"),
            "currency": "GBP",
            "placed_at": datetime(2024, 3, 5, 10, tzinfo=UTC),
            "lines": (LineRecord("Blue teapot"),),
        }
        save_orders(shop, [OrderRecord(number, **usual | values)], source=source, as_of=as_of)
        return Order.objects.get(shop=shop, number=number)

    return add


class Caller:
    """Uses the tools as a call does, with whatever arguments a model might send."""

    def __init__(self, call_id="call-1", **context):
        self.context = ToolContext(call_id=call_id, **context)

    def run(self, name, **arguments):
        return running.run(self._tool(name), self.context, arguments).json

    def read_back(self, name, **arguments):
        return running.read_back(self._tool(name), self.context, arguments).json

    def check(self, order_number="", **proofs):
        return self.run("check_order", order_number=order_number, **proofs)

    def _tool(self, name):
        return toolbox_for([ToolConfig(name=name)]).tools[name]


@pytest.fixture
def calling(db):
    cache.clear()  # of read-backs, as tests reuse their call ids
    return Caller


@pytest.fixture
def stranger(calling):
    return calling("strangers-call", address="203.0.113.7")


@pytest.fixture
def ada(calling):
    return calling("adas-call", email="ada@example.com")


@pytest.fixture
def exported(db):
    """Every order, by number, as `export_orders` gives it."""

    def export():
        call_command("export_orders", format="json", stdout=(out := io.StringIO()))
        return {order["number"]: order for order in json.loads(out.getvalue())}

    return export


@pytest.fixture
def load(tmp_path, exported):
    """Import text, bytes or a JSON value with the command, and return every order."""

    def run(content, *options, name="orders.csv"):
        if isinstance(content, dict | list):
            content = json.dumps(content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        call_command("import_orders", path, *options)
        return exported()

    return run
