"""The only server is killed, and started again."""

import signal
import sqlite3
from contextlib import closing

from tests.fakes.realtime import FakeProvider
from tests.support.caller import Caller
from tests.support.programs import Installation
from tests.support.waiting import eventually

INTERRUPTED_WORK = """
from datetime import timedelta
from django.core.files.base import ContentFile
from django.utils import timezone
from orders.models import Shop, Upload
from tools.documents import library
from tools.models import Document
from voiceapp.calls.models import Agent, Call

now = timezone.now()
never_stale = now + timedelta(hours=1)
Call.objects.update(seen_at=never_stale)
Call.objects.create(
    agent=Agent.objects.get(), channel="terminal", state="agent", seen_at=never_stale
)
file = ContentFile("Order,Status,Postcode\\n1,Shipped,N1 9GU\\n", "orders.csv")
Upload.objects.create(
    shop=Shop.default(), file=file, exported_at=now, state="writing", worked_at=never_stale
)
library.add_document("rules.md", b"Returns are free for thirty days.")
Document.objects.update(claimed_at=now, worked_at=now - timedelta(seconds=6))
"""


def test_it_closes_its_dead_calls_at_once_and_takes_up_its_work(tmp_path):
    def rows(query):
        with closing(sqlite3.connect(tmp_path / "voiceapp.sqlite3")) as database:
            return database.execute(query).fetchall()

    with FakeProvider("xai") as provider:
        installation = Installation(tmp_path, **provider.environ)
        with installation.server() as server:
            (caller := Caller(server.url)).hears("Hello")
            server.stop(signal.SIGKILL)
            caller.is_hung_up_on()
            installation.run("shell", "-c", INTERRUPTED_WORK)

            server.start()

            assert rows("SELECT channel, state FROM calls_call ORDER BY channel") == [
                ("browser", "ended"),
                ("terminal", "agent"),
            ]
            eventually(lambda: rows("SELECT state FROM orders_upload") == [("done",)])
            eventually(lambda: rows("SELECT state FROM tools_document") == [("ready",)])
