"""Interruptions and hang-ups."""

import asyncio
import socket

import pytest

from tests.fakes.realtime import voice
from tests.support import clock
from tests.support.waiting import eventually
from voiceapp.calls.live.session import live_sessions
from voiceapp.calls.models import Call

STORY = "Once upon a time there was a parcel that travelled a very long way indeed"


def test_an_answer_that_has_all_been_sent_can_be_interrupted(provider, start_call, record, server):
    caller, model = start_call(provider, marks="played")
    with model.turn("Tell me a story.") as response:
        item_id = response.say(STORY, seconds=12)
    caller.hears(STORY)
    caller.until(lambda: voice(STORY, 12) in caller.audio)
    server.let_pass(2)  # the caller listens
    model.speech_started()

    caller.gets("clear")
    truncate = model.expect("conversation.item.truncate")
    assert truncate["item_id"] == item_id
    assert 2000 <= truncate["audio_end_ms"] <= 1000 * (truncate["at"] - response.began_at)
    heard = record(caller).entries.get(kind="agent").text
    assert heard.startswith("Once upon")
    assert "indeed" not in heard


def test_audio_that_arrives_after_an_interruption_is_not_played(provider, start_call, goes_on):
    caller, model = start_call(provider)
    response = model.turn("Tell me a story.")
    model.speech_started(cancel=False)
    response.say(STORY)
    response.cancel()

    goes_on(caller, model)
    assert voice(STORY) not in caller.audio


def test_a_refused_truncation_does_not_silence_the_agent(provider, start_call, goes_on, record):
    caller, model = start_call(provider, marks="played")
    provider.answers_requests = False
    with model.turn("Where is my parcel?") as response:
        response.say("Let me look.")
        response.call("lookup", parcel="a")
    with model.response(model.expect("response.create")) as response:
        answer = response.say(STORY, seconds=12)
    caller.hears(STORY)
    model.speech_started()
    assert model.expect("conversation.item.truncate")["item_id"] == answer
    model.error("invalid_value", "Audio content of 10ms is already shorter than 20ms")

    goes_on(caller, model)
    assert not record(caller).entries.filter(kind="notice")


def test_nothing_is_truncated_before_any_audio(provider, start_call, goes_on):
    caller, model = start_call(provider)
    model.turn("Hello.").begin_speech()
    model.speech_started()

    goes_on(caller, model)
    assert not model.all("conversation.item.truncate")


@pytest.mark.parametrize("marks", ["played", "never"])
def test_hanging_up_waits_for_the_goodbye(provider, start_call, server, marks):
    caller, model = start_call(provider)
    caller.marks = marks
    with model.turn("That is all.") as response:
        response.say("Goodbye, and thank you.", seconds=2)
        hang_up = response.call("end_call")
    model.output(hang_up)
    server.let_pass(1.5)

    assert caller.is_hung_up_on() == "goodbye"
    assert clock.now() >= response.began_at + 2
    assert caller.audio.endswith(voice("Goodbye, and thank you.", 2))
    assert not model.requests


def test_a_caller_who_interrupts_the_goodbye_is_not_hung_up_on(
    provider, start_call, goes_on, warehouse, server
):
    caller, model = start_call(provider)
    caller.marks = "never"
    with model.turn("That is all.") as response:
        response.say("Goodbye, and thank you.", seconds=10)
        hang_up = response.call("end_call")
    model.output(hang_up)
    caller.hears("Goodbye")
    mark = caller.gets("mark")
    model.speech_started()
    caller.gets("clear")
    caller.send("mark", name=mark["name"])  # a carrier echoes the marks that it clears

    caller.marks = "played"
    goes_on(caller, model)
    warehouse.hold("a")
    provider.will_call("lookup", parcel="a")
    model.caller_says("Where is my parcel?")
    warehouse.wait_for("a")
    server.let_pass(1)
    warehouse.release("a")
    caller.hears("Parcel a has shipped.")


def test_a_caller_who_vanishes_leaves_nothing_behind(provider, start_call, warehouse, server):
    caller, model = start_call(provider, marks="never")
    warehouse.hold("a")
    with model.turn("Where is my parcel?") as response:
        response.say(STORY, seconds=12)
        response.call("lookup", parcel="a")
    warehouse.wait_for("a")
    caller.socket.socket.shutdown(socket.SHUT_RDWR)

    model.wait_until_closed()
    call = eventually(Call.objects.filter(pk=caller.id, state=Call.State.ENDED).first)
    assert call.end_reason == "caller_left"
    eventually(lambda: not live_sessions and not tasks_of_calls(server.loop))


def tasks_of_calls(loop):
    files = {task: task.get_coro().cr_code.co_filename for task in asyncio.all_tasks(loop)}
    places = ("voiceapp/calls", "voiceapp/providers", "picows")
    return [task for task, file in files.items() if any(place in file for place in places)]
