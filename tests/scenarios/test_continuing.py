"""After tools have run, their results are spoken exactly once."""

import pytest

from tests.fakes.realtime import voice
from tools.models import ToolRun
from voiceapp.conversation import turn

ACTIVE = ("conversation_already_has_active_response", "It already has an active response.")


def test_parallel_tools_get_one_answer(provider, start_call, warehouse, goes_on):
    caller, model = start_call(provider)
    warehouse.hold("b")
    with model.turn("Where are my parcels?") as response:
        a, _ = response.call("lookup", parcel="a"), response.call("lookup", parcel="b")
    model.output(a)
    caller.hears("One moment")
    warehouse.release("b")

    caller.hears("Parcel a has shipped. Parcel b has shipped.")
    goes_on(caller, model)
    assert (len(model.outputs), len(model.requests)) == (2, 1)


def test_a_tool_that_ends_before_the_next_is_called_waits_for_it(provider, start_call, goes_on):
    caller, model = start_call(provider)
    with model.turn("Where are my parcels?") as response:
        model.output(response.call("lookup", parcel="a"))
        response.call("lookup", parcel="b")

    caller.hears("Parcel a has shipped. Parcel b has shipped.")
    goes_on(caller, model)
    assert len(model.requests) == 1


@pytest.mark.parametrize("speech_comes", ["before", "after"])
def test_the_answer_is_asked_for_once_a_lead_in_has_played(provider, start_call, speech_comes):
    caller, model = start_call(provider, marks="played")
    with model.turn("Where is my parcel?") as response:
        if speech_comes == "before":
            response.say("Let me look.", seconds=0.8)
        response.call("lookup", parcel="a")
        if speech_comes == "after":
            response.say("Let me look.", seconds=0.8)

    caller.hears("Parcel a has shipped.")
    assert voice("Let me look.", 0.8) in caller.audio
    assert model.requests[0]["at"] >= response.began_at + 0.8


def test_the_output_is_an_item_of_its_own_sent_before_the_request(provider, start_call):
    caller, model = start_call(provider)
    provider.will_call("lookup", parcel="a")
    model.caller_says("Where is my parcel?")
    caller.hears("Parcel a has shipped.")

    output, request = model.received[-2:]
    assert output["item"]["type"] == "function_call_output"
    assert request["type"] == "response.create"
    assert "input" not in request["response"]


@pytest.mark.parametrize("collision", ["refused", "ignored", "replaces"])
def test_a_request_that_meets_the_providers_own_response_is_answered_once(
    provider, start_call, goes_on, record, collision
):
    caller, model = start_call(provider)
    provider.answers_requests = False
    with model.turn("Where is my parcel?") as response:
        response.call("lookup", parcel="a")
    request = model.expect("response.create")

    response = model.response()
    if collision == "refused":
        model.error(*ACTIVE)
    elif collision == "replaces":
        response.cancel()
        response = model.response(request)
    with response:
        response.say("It has shipped.")

    caller.hears("It has shipped.")
    goes_on(caller, model)
    assert caller.audio.count(voice("It has shipped.")) == 1
    assert not record(caller).entries.filter(kind="notice")


def test_a_request_that_is_dropped_is_made_again(provider, start_call, server):
    caller, model = start_call(provider)
    provider.answers_requests = False
    with model.turn("Where is my parcel?") as response:
        response.call("lookup", parcel="a")
    model.expect("response.create")
    provider.answers_requests = True
    server.let_pass(turn.RESPONSE_STARTS_IN_S)
    caller.hears("Parcel a has shipped.")


def test_a_response_that_fails_is_asked_for_again(provider, start_call):
    caller, model = start_call(provider)
    provider.will_say("We open at nine.")
    model.turn("When do you open?").fail("server_error", "Something broke.")
    caller.hears("We open at nine.")


def test_a_result_that_lands_while_the_caller_speaks_needs_no_request(
    provider, start_call, warehouse, goes_on
):
    caller, model = start_call(provider)
    warehouse.hold("a")
    with model.turn("Where is my parcel?") as response:
        lookup = response.call("lookup", parcel="a")
    caller.hears("One moment")
    model.transcribe(model.speech_started(), "The", final=False)
    caller.gets("caption", text="The")
    warehouse.release("a")
    model.output(lookup)
    model.caller_says("The blue one.")

    caller.hears("Parcel a has shipped.")
    goes_on(caller, model)
    assert not model.requests


def test_a_result_that_lands_after_a_later_turn_is_still_spoken(provider, start_call, warehouse):
    caller, model = start_call(provider)
    warehouse.hold("a")
    provider.will_call("lookup", parcel="a")
    model.caller_says("Where is my parcel?")
    model.caller_says("It is a present.")
    caller.hears("I see.")
    warehouse.release("a")
    caller.hears("Parcel a has shipped.")


@pytest.mark.parametrize(("outcome", "state"), [("completed", "done"), ("failed", "failed")])
def test_openai_is_asked_to_speak_once_its_mcp_call_ends(
    fake_openai, start_call, goes_on, record, outcome, state
):
    caller, model = start_call(fake_openai)
    with model.turn("Is it in stock?") as response:
        end_mcp_call = response.call_mcp("stock", sku="A1")
    caller.hears("One moment")
    assert not model.requests

    fake_openai.will_say("There are three left.")
    end_mcp_call(outcome)
    caller.hears("There are three left.")
    goes_on(caller, model)
    assert (model.outputs, len(model.requests)) == ({}, 1)
    run = ToolRun.objects.get(call_id=record(caller).id)
    assert (run.name, run.state) == ("stock", state)


def test_a_typed_turn_cancels_the_answer_under_way(provider, start_call):
    caller, model = start_call(provider)
    response = model.turn("Tell me a story.")
    response.say("Once upon a time", seconds=10)
    caller.hears("Once upon a time")

    provider.will_say("We open at nine.")
    caller.type("When do you open?")
    caller.hears("We open at nine.")
    assert model.expect("response.cancel")["response_id"] == response.id
    assert model.messages[-1] == ("user", "When do you open?")
