from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from orders.models import Order, Shop
from orders.store.records import OrderRecord
from orders.store.writing import save_orders
from tests.fakes.realtime import voice
from tests.fakes.voice import wav
from tests.support.desk import Headset, colleague, signed_in
from tools.models import ToolRun
from voiceapp.calls.models import Call
from voiceapp.desk.roles import Role


@pytest.fixture
def operator(db):
    return colleague()


@pytest.fixture
def staff(db):
    """A signed-in admin's client."""
    return signed_in(colleague("admin", Role.ADMIN))


@pytest.fixture
def add_order(db):
    def add(number="CMD-1042", email="ana@example.com", **fields):
        record = OrderRecord(number, status="shipped", email=email, **fields)
        save_orders(Shop.default(), [record])
        return Order.objects.filter(number=number).first()

    return add


@pytest.fixture
def add_call(agent):
    """An ended call. Each moment is the caller's words, an entry's fields or a tool run's."""

    def add(*moments, days_ago=0, order=None, recorded=False, **fields):
        at = timezone.now() - timedelta(days=days_ago)
        usual = {"state": "ended", "outcome": "resolved", "started_at": at, "ended_at": at}
        call = Call.objects.create(agent=agent, provider="builtin", **usual | fields)
        for index, moment in enumerate(moments):
            at = call.started_at + timedelta(seconds=index)
            moment = {"kind": "caller", "text": moment} if isinstance(moment, str) else moment
            if "kind" in moment:
                call.entries.create(key=index, at=at, **moment)
            else:
                ToolRun.objects.create(call_id=call.pk, started_at=at, **{"state": "done"} | moment)
        if order:
            order.enquiries.create(call_id=str(call.pk), at=at)
        if recorded:
            call.recording_started_at = call.started_at
            call.recording.save(f"{call.pk}.wav", ContentFile(wav(voice("recorded", 10))))
        return call

    return add


@pytest.fixture
def sit(server):
    """`sit(user)` opens the desk's socket."""
    headsets = []

    def open_socket(user=None, *, client=None, **options):
        headsets.append(Headset(server.url, client or signed_in(user), **options))
        return headsets[-1]

    yield open_socket
    for headset in headsets:
        headset.socket.close()
