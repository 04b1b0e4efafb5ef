import io

import pytest
from django.core.management import call_command

from tools.concurrency.leases import WORK


@pytest.fixture(autouse=True)
def _no_heartbeat(monkeypatch):
    """On SQLite, its thread would wait for the transaction that holds the test."""
    monkeypatch.setattr(WORK, "beat_s", 600)


@pytest.fixture
def sync(db):
    """Run `sync_orders`, and return what it prints."""

    def run(*options):
        call_command("sync_orders", *options, stdout=(out := io.StringIO()))
        return out.getvalue()

    return run


@pytest.fixture
def public(server, settings):
    """Shops can reach us."""
    settings.PUBLIC_URL = server.url
