"""Tools that fail, hang or repeat."""

import json

import pytest

from tests.fakes.realtime import voice
from tests.fakes.realtime.sound import SPEECH_SECONDS
from tools.registry import ToolContext
from voiceapp.conversation.turn import MAX_TOOL_ROUNDS


@pytest.mark.parametrize("slow", [False, True], ids=["on a thread", "on a worker"])
def test_a_crash_and_a_hang_each_give_an_error(
    provider, start_call, warehouse, goes_on, server, slow
):
    warehouse.config.timeout_s, warehouse.config.slow = 4, slow
    warehouse.config.save()
    warehouse.hold("stuck")
    caller, model = start_call(provider)
    with model.turn("Where are my parcels?") as response:
        crash = response.call("lookup", parcel="cursed")
        hang = response.call("lookup", parcel="stuck")
    model.output(crash)
    warehouse.wait_for("stuck")
    server.let_pass(4)

    assert [model.output(call)["error"] for call in (crash, hang)] == ["failed", "timeout"]
    caller.hears("that didn't work")
    goes_on(caller, model)
    assert len(model.requests) == 1
    assert not any(word in json.dumps(model.outputs) for word in ("Traceback", "hunter2"))


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("check_ordr", "{}", "unknown_tool"),
        ("collections_search", "{}", "unknown_tool"),
        ("lookup", "{parcel: a}", "bad_arguments"),
        ("lookup", '{"parcel": ["a"]}', "bad_arguments"),
    ],
)
def test_a_call_that_cannot_run_is_answered(provider, start_call, goes_on, name, arguments, error):
    caller, model = start_call(provider)
    with model.turn("Where is my parcel?") as response:
        call = response.call_with_text(name, arguments)

    assert model.output(call)["error"] == error
    caller.hears(speaker="agent")
    goes_on(caller, model)
    assert len(model.requests) == 1


def test_arguments_that_were_cut_off_are_neither_run_nor_answered(
    provider, start_call, warehouse, goes_on
):
    caller, model = start_call(provider)
    response = model.turn("Where is parcel...")
    item = response.begin_call("lookup", '{"')
    model.speech_started(cancel=False)
    response.end_call(item, '{"', status="incomplete")
    response.cancel()

    goes_on(caller, model)
    assert (warehouse.lookups, model.outputs, model.requests) == ([], {}, [])


def test_a_change_is_made_once_though_the_model_is_interrupted_and_repeats_it(
    provider, start_call, add_tool, server
):
    bookings = []

    def book(context: ToolContext, day: str) -> dict:
        bookings.append(day)
        return {"summary": f"It is booked for {day}."}

    add_tool(book, read_back=lambda context, day: f"Shall I book {day}?")
    caller, model = start_call(provider)
    provider.will_call("book", day="Monday")
    model.caller_says("Book Monday.")
    caller.hears("Shall I book Monday?")
    caller.until(lambda: voice("Shall I book Monday?") in caller.audio)
    server.let_pass(SPEECH_SECONDS)  # the caller listens to the end

    response = model.turn("Yes.")
    first = response.call("book", day="Monday")
    model.speech_started()
    assert model.output(first) == {"summary": "It is booked for Monday."}
    with model.turn("Yes, go on.") as response:
        second = response.call("book", day="Monday")

    assert model.output(second) == model.output(first)
    assert bookings == ["Monday"]


def test_a_model_that_calls_tools_for_ever_is_stopped(provider, start_call, warehouse, goes_on):
    caller, model = start_call(provider)
    for number in range(50):
        provider.will(lambda response, parcel=str(number): response.call("lookup", parcel=parcel))
    provider.speaks_outputs = False
    model.caller_says("Where is my parcel?")

    caller.hears("not getting anywhere")
    provider.wait_for(lambda: not model.open_calls, "every call to be answered")
    goes_on(caller, model)
    assert warehouse.lookups == [str(number) for number in range(MAX_TOOL_ROUNDS)]
    assert len(model.requests) == MAX_TOOL_ROUNDS
