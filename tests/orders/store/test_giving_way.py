"""On SQLite, a long write pauses for other writers, and not for its own heartbeat."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from django.db import connection
from django.utils import timezone

from orders.models import Connection, Shop
from orders.store import database
from tools.concurrency.leases import WORK

__test__ = connection.vendor == "sqlite"  # PostgreSQL queues its writers
pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def pauses(monkeypatch):
    asked = []
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=asked.append)
    monkeypatch.setattr(database, "time", clock)
    return asked


def test_it_pauses_once_someone_else_has_written(shop, pauses):
    def write():
        with closing(connection):
            Shop.objects.update(name="Another")

    for batch in database.yield_to_writers(range(3)):
        if batch == 1:
            with ThreadPoolExecutor() as pool:
                pool.submit(write).result()

    assert len(pauses) == 1


def test_it_does_not_pause_for_its_own_heartbeat(shop, pauses, monkeypatch):
    monkeypatch.setattr(WORK, "beat_s", 0.001)
    rows = Connection.objects.all()

    def beat_once():
        before = WORK.beaten_at
        with WORK.kept(rows):
            while WORK.beaten_at == before:
                time.sleep(WORK.beat_s)

    Connection.objects.create(shop=shop, worked_at=timezone.now())
    for batch in database.yield_to_writers(range(2)):
        if not batch:
            beat_once()

    assert pauses == []
