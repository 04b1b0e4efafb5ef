import json

import pytest

from tests.fakes.realtime import voice
from tools.results import from_json
from voiceapp.conversation import commands, events
from voiceapp.conversation.history import Message, ToolUse

XAI_CALL_ID = "call-0b1f6a52-7d0c-4c59-9a55-0d6c2f3e8a11-0"


def test_audio_passes_unchanged_both_ways(provider, connect):
    client, model = connect(provider)
    client.hear(voice("Hello"))
    provider.wait_for(lambda: model.audio == voice("Hello"))

    with model.response() as response:
        item_id = response.say("Good morning", seconds=1)
    client.next(events.ResponseFinished)

    pieces = client.all(events.AudioReceived)
    assert b"".join(piece.audio for piece in pieces) == voice("Good morning", 1)
    assert {(piece.response_id, piece.item_id) for piece in pieces} == {(response.id, item_id)}


def test_audio_under_its_older_name_is_heard(fake_xai, connect):
    client, model = connect(fake_xai)
    model.audio_event = "response.audio.delta"
    model.response().say("Hello")
    assert client.next(events.AudioReceived).audio == voice("Hello")


def test_the_agents_words_accumulate(provider, connect):
    client, model = connect(provider)
    model.caller_says("Hello")
    client.next(events.ResponseFinished)
    said = [(event.text, event.final) for event in client.all(events.AgentTranscribed)]
    assert said == [("I", False), ("I see.", False), ("I see.", True)]


def test_pieces_of_the_callers_words_accumulate(fake_openai, connect):
    client, model = connect(fake_openai)
    item_id = model.speech_stopped()
    model.transcribe(item_id, "Where", final=False)
    model.transcribe(item_id, " is it", final=False)
    assert client.next(events.SpeechStopped) == events.SpeechStopped(item_id, ago_s=0.5)
    client.next(events.CallerTranscribed)
    assert client.next(events.CallerTranscribed) == events.CallerTranscribed(
        item_id, "Where is it", final=False
    )


def test_a_turn_whose_start_was_not_told_still_starts_and_stops_once(fake_xai, connect):
    client, model = connect(fake_xai)
    model.send("input_audio_buffer.speech_stopped", item_id="turn")
    model.send("input_audio_buffer.committed", item_id="turn")
    model.response()
    client.next(events.ResponseStarted)
    assert client.seen[1:-1] == [events.SpeechStarted(), events.SpeechStopped("turn")]


def test_an_updated_transcript_replaces_the_last(fake_xai, connect):
    client, model = connect(fake_xai)
    for text in ("Wear", "Where is"):
        kind = "conversation.item.input_audio_transcription.updated"
        model.send(kind, item_id="turn", transcript=text)
        assert client.next(events.CallerTranscribed) == events.CallerTranscribed(
            "turn", text, False
        )


def test_a_failed_transcription_ends_the_turn_with_no_words(fake_openai, connect):
    client, model = connect(fake_openai)
    model.transcribe("turn", "Yes", final=False)
    kind = "conversation.item.input_audio_transcription.failed"
    model.send(kind, item_id="turn", content_index=0, error={"message": "Unintelligible"})
    assert "Unintelligible" in client.next(events.TroubleNoted).text
    assert client.all(events.CallerTranscribed)[-1] == events.CallerTranscribed("turn", "")


def test_a_call_is_reported_once_and_as_soon_as_its_arguments_are_whole(provider, connect):
    client, model = connect(provider)
    response = model.response()
    item = response.begin_call("check_order", "{}")
    where = {"response_id": response.id, "item_id": item["id"], "output_index": 0}
    call = {"call_id": item["call_id"], "name": "check_order", "arguments": "{}"}
    model.send("response.function_call_arguments.done", **where, **call)
    assert client.next(events.ToolRequested) == events.ToolRequested(*call.values())

    response.end_call(item, "{}")
    response.done()
    client.next(events.ResponseFinished)
    assert len(client.all(events.ToolRequested)) == 1


@pytest.mark.parametrize("arguments", ["", '{"', '{"order_number": "CMD-10"}'])
def test_a_call_that_the_caller_cut_off_is_not_reported(provider, connect, arguments):
    client, model = connect(provider)
    response = model.response()
    item = response.begin_call("check_order", arguments)
    model.speech_started(cancel=False)
    response.end_call(item, arguments, status="incomplete")
    response.cancel()
    assert not client.next(events.ResponseFinished).completed
    assert not client.all(events.ToolRequested)


@pytest.mark.parametrize(("sent", "reported"), [("", "{}"), ("{oops", "{oops")])
def test_a_finished_call_is_reported_whatever_its_arguments(provider, connect, sent, reported):
    client, model = connect(provider)
    model.response().call_with_text("check_order", sent)
    assert client.next(events.ToolRequested).arguments == reported


@pytest.mark.parametrize("same_response", [True, False])
def test_a_search_by_xai_lasts_until_it_speaks(fake_xai, connect, same_response):
    client, model = connect(fake_xai, hosted_tools=[{"type": "web_search"}])
    response = model.response()
    search = response.search("browse_page", url="https://shop.example")
    if not same_response:
        response.done()
        response = model.response()
    response.say("It is open.")

    assert client.next(events.HostedToolStarted).name == "browse_page"
    assert client.next(events.HostedToolFinished) == events.HostedToolFinished(search)
    assert not client.all(events.ToolRequested)


def test_the_name_of_a_search_that_is_off_is_ours_to_answer(fake_xai, connect):
    client, model = connect(fake_xai, hosted_tools=[{"type": "x_search"}])
    model.response().call("web_search")
    assert client.next(events.ToolRequested).name == "web_search"


def test_only_openai_must_be_asked_to_speak_after_an_mcp_call(provider, connect):
    client, model = connect(provider)
    model.response().call_mcp("stock", sku="A1")("failed")
    started = client.next(events.HostedToolStarted)
    assert (started.name, json.loads(started.arguments)) == ("stock", {"sku": "A1"})
    assert client.next(events.HostedToolFinished) == events.HostedToolFinished(
        started.tool_call_id, ok=False, needs_response=provider.dialect == "openai"
    )


def test_a_response_that_crosses_an_output_has_not_seen_it(provider, connect):
    client, model = connect(provider)
    with model.response() as response:
        call = response.call("check_order")
    client.next(events.ResponseFinished)

    with model.changing():
        client.send(commands.SubmitOutput(call, from_json({"status": "shipped"})))
        model.turn("Hello?").done()
    assert not client.next(events.ResponseStarted).saw_outputs

    model.output(call)
    model.turn("Hello?")
    assert client.next(events.ResponseStarted).saw_outputs


@pytest.mark.parametrize("echoes_tag", [True, False])
def test_a_response_that_we_asked_for_needs_no_receipts(provider, connect, echoes_tag):
    provider.answers_requests = False
    client, model = connect(provider)
    model.acknowledges = False
    client.send(commands.AddItem(Message("caller", "Hello")), commands.RequestResponse())
    request = model.expect("response.create")
    model.response(request if echoes_tag else None)
    assert client.next(events.ResponseStarted).saw_outputs


def test_history_is_replayed_in_order_and_silently(provider, connect):
    client, model = connect(provider)
    history = (
        Message("system", "The caller is signed in."),
        Message("caller", "Où est ma commande ?"),
        Message("caller", "", final=False),
        ToolUse("a", "check_order", "{}", from_json({"status": "expédiée"})),
        Message("agent", "Elle est partie."),
    )
    client.send(commands.Replay(history))
    provider.wait_for(lambda: len(model.items) == 5)

    assert [item.get("role", item["type"]) for item in model.items] == [
        "system",
        "user",
        "function_call",
        "function_call_output",
        "assistant",
    ]
    assert model.items[3]["output"] == '{"status":"expédiée"}'
    assert not model.requests


def test_a_running_call_from_xai_is_answered_on_openai_and_not_run_again(fake_openai, connect):
    client, model = connect(fake_openai)
    client.send(commands.Replay((ToolUse(XAI_CALL_ID, "check_order", "{}"),)))
    client.send(commands.SubmitOutput(XAI_CALL_ID, from_json({"status": "shipped"})))
    fake_openai.wait_for(lambda: model.outputs)
    call, output = model.items
    assert call["call_id"] == output["call_id"]

    with model.response() as response:
        response.items.append(call | {"status": "completed"})
    client.next(events.ResponseFinished)
    assert not client.all(events.ToolRequested)


def test_a_response_is_cancelled_by_id_and_its_item_truncated(provider, connect):
    client, model = connect(provider)
    response = model.response()
    item_id = response.say("A long answer", seconds=1)
    client.send(commands.Truncate(item_id, 300), commands.CancelResponse(response.id))
    assert client.next(events.ResponseFinished) == events.ResponseFinished(response.id, False)
    assert model.audio_ms[item_id] == 300


def test_openais_tokens_are_priced_by_kind(fake_openai, connect):
    client, model = connect(fake_openai)
    model.caller_says("Hello")
    dollars = (300 * 0.4 + 300 * 32 + 400 * 4 + 400 * 64 + 100 * 24) / 1e6
    assert client.next(events.UsageReported) == events.UsageReported(
        1000, 500, pytest.approx(dollars)
    )


def test_xais_running_total_of_seconds_is_not_summed(fake_xai, connect):
    client, model = connect(fake_xai)
    client.send(commands.AddItem(Message("caller", "Hello")))
    fake_xai.wait_for(lambda: model.items)
    for model.billable_seconds in (600, 1200):
        model.caller_says("Hello")
        client.next(events.ResponseFinished)
    client.stop()

    reports = client.all(events.UsageReported)
    assert sum(report.cost for report in reports) == pytest.approx(20 * 0.08 + 0.004)
    assert sum(report.input_tokens for report in reports) == 2000


def test_xais_silent_minutes_are_reported_when_the_connection_ends(fake_xai, connect):
    client, _ = connect(fake_xai)
    client.stop()
    assert client.all(events.UsageReported)[0].cost > 0
