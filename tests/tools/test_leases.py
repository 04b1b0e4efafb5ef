import threading
import time
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from tests.support.waiting import eventually
from tools.concurrency import leases
from tools.concurrency.leases import WORK
from tools.documents import library
from tools.models import Document


@pytest.fixture
def stale(transactional_db, quick_leases):
    library.add_document("rules.md", b"Returns are free.")
    Document.objects.update(worked_at=timezone.now() - timedelta(minutes=5))
    return Document.objects.all()


def on_writes(happen):
    def wrapper(execute, sql, *rest):
        if sql.startswith("UPDATE"):
            happen()
        return execute(sql, *rest)

    return connection.execute_wrapper(wrapper)


def test_a_row_that_stays_silent_has_lapsed(stale):
    assert list(WORK.lapsed(stale)) == list(stale)


def test_a_holder_that_beats_again_once_the_database_is_back_keeps_its_row(stale):
    def beat():
        stale.update(worked_at=timezone.now())
        connection.close()

    def beat_from_elsewhere():
        (holder := threading.Thread(target=beat)).start()
        holder.join()

    with on_writes(beat_from_elsewhere):
        assert not WORK.lapsed(stale)


def test_nothing_lapses_while_the_database_refuses_writes(stale):
    def refuse():
        raise OperationalError("database is locked")

    with on_writes(refuse):
        assert not WORK.lapsed(stale)


def test_nothing_lapses_while_the_database_is_slow(stale, monkeypatch):
    monkeypatch.setattr(leases, "PROBE_EVERY_S", 0.05)

    with on_writes(lambda: time.sleep(0.1)):
        assert not WORK.lapsed(stale)


def test_a_kept_row_has_a_heartbeat_and_is_freed_even_if_the_work_fails(stale):
    began = timezone.now()

    with pytest.raises(ZeroDivisionError), WORK.kept(stale):
        raise ZeroDivisionError(eventually(stale.filter(worked_at__gt=began).exists))

    assert stale.get().worked_at is None


def test_no_heartbeat_outlives_the_work(stale):
    before = set(threading.enumerate())

    with WORK.kept(stale):
        [beating] = [each for each in set(threading.enumerate()) - before if each.name == "lease"]

    assert not beating.is_alive()
