"""xAI's own ways."""

import pytest

from tests.fakes.realtime import voice
from tools.models import ToolConfig, ToolRun
from voiceapp.conversation import turn


@pytest.fixture
def searches(agent, server):
    """The agent has xAI search X and its own store of documents."""
    stores = {"vector_store_ids": ["collection_7c9e6679-7425-40de-944b-e07fc1f90ae7"]}
    agent.tools.add(
        ToolConfig.objects.create(name="manuals", kind="file_search", options=stores),
        ToolConfig.objects.create(name="posts", kind="x_search"),
    )


def test_a_response_that_never_ends_holds_nothing_up(provider, start_call, goes_on, monkeypatch):
    monkeypatch.setattr(turn, "CANCELLED_RESPONSE_ENDS_IN_S", 3600)
    monkeypatch.setattr(turn, "RESPONSE_STALLS_IN_S", 3600)
    caller, model = start_call(provider)
    model.turn("Where is").vanish()
    with model.turn("my parcel?") as response:
        response.call("lookup", parcel="a")

    caller.hears("Parcel a has shipped.")
    goes_on(caller, model)
    assert len(model.requests) == 1


@pytest.mark.parametrize("early", [False, True])
def test_an_answer_is_heard_whether_or_not_it_begins_before_the_speech_stops(
    fake_xai, start_call, goes_on, early
):
    fake_xai.responds_early = early
    caller, model = start_call(fake_xai)
    fake_xai.will_call("lookup", parcel="a")
    model.caller_says("Where is my parcel?")

    caller.hears("Parcel a has shipped.")
    goes_on(caller, model)
    assert (len(model.requests), model.all("response.cancel")) == (1, [])


def test_a_transcript_that_is_revised_is_one_turn(fake_xai, start_call, record):
    caller, model = start_call(fake_xai)
    item_id = model.speech_stopped()
    model.transcribe(item_id, "Wear", final=False)
    model.transcribe(item_id, "Where is my", final=False)
    model.transcribe(item_id, "Where is my pa")
    model.answer()
    model.transcribe(item_id, "Where is my parcel?")
    caller.gets("caption", text="Where is my parcel?")

    assert caller.captions("caller") == ["Where is my parcel?"]
    said = (
        record(caller).entries.filter(kind__in=["caller", "agent"]).values_list("text", flat=True)
    )
    assert list(said) == ["Where is my parcel?", "I see."]


def test_audio_is_declared_where_it_is_read_and_passes_unchanged(provider, start_call, goes_on):
    caller, model = start_call(provider)
    formats = [model.session["audio"][way]["format"] for way in ("input", "output")]
    assert formats == [{"type": "audio/pcm", "rate": 24000}] * 2

    caller.speak(voice("A test tone"), then_silence_s=0)
    provider.wait_for(lambda: model.audio == voice("A test tone"), "the tone")
    goes_on(caller, model)


def test_a_turn_whose_start_goes_untold_still_interrupts(fake_xai, start_call):
    caller, model = start_call(fake_xai, marks="played")
    with model.turn("Tell me a story.") as response:
        response.say("Once upon a time", seconds=12)
    caller.hears("Once upon a time")
    model.send("input_audio_buffer.committed", item_id="untold")
    caller.gets("clear")


@pytest.mark.parametrize("same_response", [True, False])
def test_a_search_that_xai_runs_is_recorded_and_never_answered(
    fake_xai, searches, start_call, goes_on, record, same_response
):
    caller, model = start_call(fake_xai)
    response = model.turn("How do I descale it?")
    response.search("collections_search", query="descale")
    if not same_response:
        response.done()
        response = model.response()
    with response:
        response.say("Use vinegar.")

    caller.hears("Use vinegar.")
    goes_on(caller, model)
    assert (model.outputs, model.requests) == ({}, [])
    run = ToolRun.objects.get(call_id=record(caller).id)
    assert (run.name, run.state) == ("collections_search", "done")


@pytest.mark.parametrize("tool", ["search", "mcp"])
def test_a_tool_that_xai_never_finishes_does_not_leave_the_caller_waiting(
    fake_xai, searches, start_call, monkeypatch, tool
):
    monkeypatch.setattr(turn, "HOSTED_TOOL_S", 1.0)
    monkeypatch.setattr(turn, "RESPONSE_STARTS_IN_S", 1.0)
    caller, model = start_call(fake_xai)
    with model.turn("Is it in stock?") as response:
        response.search("x_keyword_search") if tool == "search" else response.call_mcp("stock")
    fake_xai.will_say("I could not find out.")

    caller.hears("I could not find out.")
    assert not model.outputs
