"""What the caller hears while a tool runs."""

from tests.fakes.realtime import voice
from voiceapp.calls.agents.phrases import HOLD_SOUND
from voiceapp.conversation import batch

PHRASE = "One moment, please."


def test_the_answer_waits_for_the_end_of_the_phrase(provider, start_call, warehouse):
    provider.clip_seconds = 2
    caller, model = start_call(provider)
    warehouse.hold("a")
    provider.will_call("lookup", parcel="a")
    model.caller_says("Where is my parcel?")
    caller.marks = "played"
    caller.hears(PHRASE)
    warehouse.release("a")

    caller.until(lambda: voice(PHRASE, 2) + voice("Parcel a has shipped.") in caller.audio)
    last = next(each for each in reversed(caller.messages) if each.get("text") == PHRASE)
    assert {"type": "clear"} not in caller.messages[caller.messages.index(last) :]


def test_only_a_slow_tool_gets_a_phrase(provider, start_call, warehouse, monkeypatch):
    monkeypatch.setattr(batch, "FIRST_PHRASE_AFTER_S", 1.5)  # so that load makes no tool slow
    caller, model = start_call(provider)
    for text in ("Hello.", "Are you a robot?", "Never mind."):
        model.caller_says(text)
        caller.hears("I see.")
    warehouse.hold("slow")
    for parcel in ("quick", "slow"):
        provider.will_call("lookup", parcel=parcel)
        model.caller_says("Where is my parcel?")
        caller.hears(PHRASE if parcel == "slow" else "has shipped")
    warehouse.release("slow")

    caller.hears("Parcel slow has shipped.")
    assert caller.captions("line")[1:] == [PHRASE]
    assert caller.audio.count(voice(PHRASE)) == 1


def test_the_models_own_lead_in_takes_the_place_of_the_phrase(
    provider, start_call, warehouse, server
):
    warehouse.hold("a")
    warehouse.config.slow = True
    warehouse.config.save()
    caller, model = start_call(provider)
    with model.turn("Where is my parcel?") as response:
        response.say("Let me look.")
        response.call("lookup", parcel="a")
    warehouse.wait_for("a")
    server.let_pass(1.5)
    warehouse.release("a")

    caller.hears("Parcel a has shipped.")
    assert voice(PHRASE) not in caller.audio


def test_the_recorded_wait_runs_to_the_answer_and_not_to_the_phrase(
    provider, start_call, warehouse, record, server
):
    caller, model = start_call(provider)
    warehouse.hold("a")
    provider.will_call("lookup", parcel="a")
    model.caller_says("Where is my parcel?")
    caller.hears(PHRASE)
    server.let_pass(4)
    caller.hears("I'm still checking.")
    server.let_pass(2)
    warehouse.release("a")
    caller.hears("Parcel a has shipped.")

    assert caller.captions("line")[1:3] == [PHRASE, "I'm still checking."]
    assert HOLD_SOUND in caller.audio
    assert record(caller).entries.get(kind="wait").duration_ms >= 6000


def test_clips_are_rendered_once_for_all_calls(provider, start_call):
    start_call(provider)
    rendered = list(provider.clips)
    start_call(provider)
    assert PHRASE in rendered
    assert provider.clips == rendered
