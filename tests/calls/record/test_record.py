"""What a call leaves behind."""

import wave
from datetime import timedelta
from typing import Annotated

import numpy as np
import pytest
from django.utils import timezone

from tests.fakes.realtime import voice
from tests.support.waiting import eventually
from tools.models import ToolRun
from tools.registry import ToolContext, parameter
from voiceapp.calls.models import Agent, Call
from voiceapp.calls.tasks import close_dead_calls, sweep


def record_of(caller):
    caller.hang_up()
    return eventually(Call.objects.filter(pk=caller.id, state="ended").first)


def test_the_timeline_holds_the_words_and_the_wait_in_order(dial):
    caller = dial()
    caller.ask("Hello")
    call = record_of(caller)

    spoken = call.entries.exclude(kind="wait").values_list("kind", "text")
    assert list(spoken)[1:] == [("caller", "Hello"), ("agent", "I see.")]
    assert call.entries.filter(kind="wait").count() == 1
    assert (call.outcome, call.end_reason) == ("unresolved", "caller_left")


@pytest.mark.parametrize("slow", [False, True])
def test_proofs_and_card_numbers_are_not_stored(fake_xai, dial, add_tool, slow):
    def unlock(context: ToolContext, code: Annotated[str, parameter("", secret=True)]) -> dict:
        return {"summary": f"The code {code} is right."}

    add_tool(unlock, slow=slow)
    caller = dial()
    caller.ask("It is seven five zero one one, and my card is 4111 1111 1111 1111")
    fake_xai.will_call("unlock", code="75011")
    assert caller.ask("Did you get that?") == "The code 75011 is right."

    stored = [
        *record_of(caller).entries.values_list("text"),
        *ToolRun.objects.values_list("arguments", "output"),
    ]
    assert "my card is" in str(stored)
    assert not [secret for secret in ("75011", "seven five", "4111 1111") if secret in str(stored)]


def test_nor_is_a_card_number_that_comes_in_pieces(dial):
    caller = dial()
    for words in ("My card is 4539 1488", "0343", "six four six seven"):
        caller.ask(words)

    stored = str(list(record_of(caller).entries.values_list("text")))
    assert not [piece for piece in ("4539", "0343", "six four") if piece in stored]


def test_a_yes_spoken_over_the_question_starts_no_recording(fake_xai, dial):
    Agent.objects.update(record_calls=True, voice="a slow one")
    fake_xai.clip_seconds = 10
    caller = dial(marks="never")
    fake_xai.connection().caller_says("Yes")
    caller.hears("I see")

    assert not record_of(caller).recording


def test_a_caller_who_agrees_is_recorded(dial):
    Agent.objects.update(record_calls=True)
    caller = dial(marks="played")
    caller.hears("May we record")
    caller.ask("Yes")
    caller.speak(voice("Where is my order?"), then_silence_s=0.5)

    with wave.open(record_of(caller).recording.path) as file:
        tracks = np.frombuffer(file.readframes(-1), "<i2").reshape(-1, 2).T
    assert [track.any() for track in tracks] == [True, True]


@pytest.mark.parametrize(("asks", "reply"), [(False, "Yes"), (True, "No"), (True, "My order?")])
def test_nobody_else_is_recorded(dial, asks, reply):
    Agent.objects.update(record_calls=asks)
    caller = dial()
    caller.ask(reply)
    caller.ask("Yes")

    assert not record_of(caller).recording


def test_the_sweep_closes_what_a_dead_server_left_open(agent, quick_leases):
    long_ago = timezone.now() - timedelta(minutes=5)
    alive, dead = (
        Call.objects.create(agent=agent, state="agent", seen_at=at)
        for at in (timezone.now() + timedelta(minutes=1), long_ago)
    )
    Call.objects.create(agent=agent, started_at=long_ago)  # its socket was never opened
    for changes in (False, True):
        ToolRun.objects.create(call_id=dead.id, changes_things=changes, started_at=long_ago)

    sweep()
    close_dead_calls()

    assert dict(Call.objects.values_list("pk", "outcome")) == {alive.pk: "", dead.pk: "failed"}
    runs = ToolRun.objects.values_list("changes_things", "state")
    assert dict(runs) == {False: "failed", True: "unknown"}
