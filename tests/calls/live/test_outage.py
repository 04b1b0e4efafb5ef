"""When no provider works, the caller still hears every step of the way out."""

import pytest

from orders.models import Case
from tests.support.waiting import eventually
from voiceapp.calls.models import Agent, Call
from voiceapp.desk.live import availability


@pytest.fixture(autouse=True)
def _bad_key(fake_xai, no_clips):
    fake_xai.refusal = (401, "Incorrect API key provided")


def hears_aloud(caller, words):
    caller.hears(words)
    caller.gets("mark")  # which follows audio, and nothing else


@pytest.mark.parametrize(
    ("language", "steps"),
    [
        ("en", ["technical", "phone number", "call you back"]),
        ("fr", ["technique", "Tapez", "rappellerons"]),
    ],
)
def test_a_number_is_taken_and_a_callback_filed(dial, language, steps):
    caller = dial(language=language)
    hears_aloud(caller, steps[0])
    hears_aloud(caller, steps[1])
    caller.type("+44 7700 900123")
    hears_aloud(caller, steps[2])

    assert caller.is_hung_up_on() == "failed"
    assert str(Case.objects.get().call_id) == caller.id


def test_the_apology_is_heard_out_before_the_queue(dial, monkeypatch, admin_user):
    everyone = type(admin_user).objects.all
    monkeypatch.setattr(availability, "available_operators", everyone)
    caller = dial(marks="played")
    hears_aloud(caller, "technical problem")
    hears_aloud(caller, "Please hold")

    assert "clear" not in [message["type"] for message in caller.messages]
    assert Call.objects.get().state == "queued"


def test_a_fallback_that_is_full_takes_no_more_calls(dial, settings):
    Agent.objects.update(fallback_provider="builtin")
    settings.MAX_BUILTIN_CALLS = 0
    caller = dial()
    caller.hears("technical problem")
    caller.hang_up()

    assert "no room" in eventually(Call.objects.filter(state="ended").first).failure
