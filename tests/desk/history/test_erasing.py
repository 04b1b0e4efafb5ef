from datetime import timedelta
from pathlib import Path
from uuid import uuid4

from django.utils import timezone

from orders.cases.filing import file_case
from orders.models import Case
from tools.models import ToolRun
from tools.signals import sweeping
from voiceapp.calls.models import Call, Entry
from voiceapp.desk.models import IndexedCall


def test_an_expired_call_goes_with_all_that_it_left(add_call):
    old = add_call("Hello", {"name": "a"}, days_ago=91, recorded=True)
    recent = add_call("Hello", {"name": "a"}, days_ago=89)
    ToolRun.objects.create(call_id=uuid4(), started_at=timezone.now() - timedelta(days=91))
    sweeping.send(None)
    assert not Path(old.recording.path).exists()
    for model in (Entry, ToolRun, IndexedCall):
        assert model.objects.get().call_id == recent.pk


def test_an_expired_call_is_kept_until_its_unknown_outcome_is_closed(add_call):
    add_call({"name": "book_slot", "state": "unknown"}, days_ago=91)
    sweeping.send(None)
    assert Case.objects.update(state="done") == 1
    sweeping.send(None)
    assert not Call.objects.exists()
    assert not Case.objects.exists()


def test_a_retention_of_zero_keeps_everything(add_call, settings):
    settings.RETENTION_DAYS = 0
    add_call(days_ago=400)
    sweeping.send(None)
    assert Call.objects.exists()


def test_a_case_outlives_its_call_until_it_has_long_been_closed(add_call):
    file_case("question", contact="ana@example.com", call_id=str(add_call(days_ago=400).pk))
    sweeping.send(None)
    assert not Call.objects.exists()
    for days, left in ((89, 1), (91, 0)):
        assert Case.objects.update(state="done", closed_at=timezone.now() - timedelta(days))
        sweeping.send(None)
        assert Case.objects.count() == left
