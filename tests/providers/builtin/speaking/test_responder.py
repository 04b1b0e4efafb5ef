"""What the engine says, and what it does when it is stopped."""

import json
from dataclasses import replace

import pytest

from tests.fakes.voice import mentions, say, silence, transcribe
from tools.results import from_json
from voiceapp.conversation import commands, events
from voiceapp.conversation.history import Message, ToolUse
from voiceapp.providers.base import ProviderError, Setup
from voiceapp.providers.builtin.provider import BuiltinProvider

SUMMARY = "Order CMD-1042 has been shipped. It left on Monday. It will arrive on Friday."
LOOKED_UP = [
    Message("caller", "Where is my order CMD-1042?"),
    ToolUse("a", "check_order", '{"order_number": "CMD1042"}', from_json({"summary": SUMMARY})),
]
NO_SUCH_VOICE = "fr_FR-nobody-medium"


def audio_of(response):
    return [event.audio for event in response if isinstance(event, events.AudioReceived)]


def caption_of(response):
    captions = [event.text for event in response if isinstance(event, events.AgentTranscribed)]
    return captions[-1] if captions else ""


async def respond(engine):
    engine.provider.send(commands.RequestResponse())
    return await engine.response()


async def interrupt(engine, response, words, words_heard):
    """As the session does: playback stops, and the answer is cut to what was heard."""
    engine.provider.playing(silence(600))
    engine.hear(*[say(words), silence(0.1)] * 4, then_silence_s=0)  # one alone would not stop it
    await engine.next(events.SpeechStarted)
    engine.transcript.cut(response[0].item_id, words_heard)
    engine.provider.cleared()
    engine.hear()


async def test_a_spoken_request_calls_the_tool_and_its_result_is_said_when_asked_for(engine):
    engine.hear(say("Where is my order C M D 1 0 4 2?"))
    [call] = [event for event in await engine.response() if isinstance(event, events.ToolRequested)]
    assert json.loads(call.arguments)["order_number"].endswith("1042")

    engine.transcript.finish_tool(call.tool_call_id, from_json({"summary": SUMMARY}))
    response = await respond(engine)

    assert caption_of(response) == SUMMARY
    assert mentions(transcribe(b"".join(audio_of(response))), SUMMARY)
    assert engine.count(events.ResponseStarted) == 2


@pytest.mark.parametrize("nod", ["Okay.", "Thank you very much."])
async def test_an_answer_stopped_by_nods_goes_on_from_the_sentence_that_was_cut(start, clock, nod):
    engine = await start(LOOKED_UP)
    response = await respond(engine)

    await interrupt(engine, response, nod, words_heard=10)

    assert caption_of(await engine.response()) == "It will arrive on Friday."


async def test_an_answer_of_which_nothing_was_heard_is_said_again_whole(start, clock):
    engine = await start(LOOKED_UP)

    await interrupt(engine, await respond(engine), "Okay.", words_heard=0)

    assert caption_of(await engine.response()) == SUMMARY


async def test_a_greeting_stopped_by_nods_is_played_again(start):
    engine = await start([Message("agent", "Hello, I am an AI.", fixed=True)])
    engine.provider.playing(silence(600))
    engine.hear(*[say("Okay."), silence(0.1)] * 4)

    assert (await engine.next(events.PhraseOrdered)).text == "Hello, I am an AI."
    assert await engine.response() == []


async def test_mark_up_is_neither_shown_nor_said_and_an_amount_is_shown_as_written(start):
    summary = "**Repairs** cost £12.50 😊. Ask <b>Dr. Lee</b>."
    engine = await start(
        [LOOKED_UP[0], replace(LOOKED_UP[1], result=from_json({"summary": summary}))]
    )

    response = await respond(engine)

    assert caption_of(response) == "Repairs cost £12.50 😊. Ask Dr. Lee."
    assert len(audio_of(response)) == 2  # a sentence each


async def test_a_code_is_said_again_slowly_for_a_caller_who_asks(start):
    summary = "It has left. The tracking number is QZ4471."
    use = replace(LOOKED_UP[1], result=from_json({"summary": summary}))
    said = Message("agent", summary, by_rules=True)
    engine = await start([LOOKED_UP[0], use, said, Message("caller", "Can you spell that?")])

    response = await respond(engine)

    assert caption_of(response) == "The tracking number is QZ4471."
    assert mentions(transcribe(b"".join(audio_of(response))), "Q for Quebec, Z for Zulu")


@pytest.mark.parametrize("is_spoken", [True, False])
async def test_an_email_address_is_spelt_back_only_if_it_was_dictated(start, is_spoken):
    engine = await start()
    if is_spoken:
        engine.hear(say("My address is peter at gmail dot com."))
        await engine.response()
    use = replace(LOOKED_UP[1], result=from_json({"summary": "It went to peter@gmail.com."}))
    engine.transcript.items += [Message("caller", "Where is 1042? I am peter@gmail.com"), use]

    heard = transcribe(b"".join(audio_of(await respond(engine))))

    assert ("tango" in heard.lower()) is is_spoken


async def test_a_cancelled_response_ends_at_once_and_the_next_is_whole(start):
    engine = await start(LOOKED_UP)
    engine.provider.send(commands.RequestResponse())
    started = await engine.next(events.ResponseStarted)

    engine.provider.send(commands.CancelResponse(started.response_id))

    assert not (await engine.next(events.ResponseFinished)).completed
    assert caption_of(await respond(engine)) == SUMMARY


async def test_a_missing_voice_gives_captions_and_says_why(french, start):
    summary = "Elle est partie."
    use = ToolUse("a", "check_order", '{"order_number": "1042"}', from_json({"summary": summary}))
    history = [Message("caller", "Où en est ma commande 1042 ?"), use]
    engine = await start(history, language="fr", voice=NO_SUCH_VOICE)

    assert (await engine.next(events.TroubleNoted)).tell_caller
    response = await respond(engine)

    assert caption_of(response) == summary
    assert not audio_of(response)


async def test_a_fixed_phrase_is_rendered_word_for_word(english):
    audio = await BuiltinProvider.render(Setup(), "One moment, please, while I check.")

    assert mentions(transcribe(audio), "One moment, please, while I check.")


async def test_no_phrase_is_rendered_in_a_missing_voice():
    with pytest.raises(ProviderError, match=NO_SUCH_VOICE):
        await BuiltinProvider.render(Setup("fr", voice=NO_SUCH_VOICE), "Bonjour.")


@pytest.mark.parametrize("voice", ["en_US-john-medium", "Eve", ""])
def test_french_is_never_given_the_voice_of_another_language(voice):
    assert BuiltinProvider.voice_id(Setup("fr", voice=voice)) == "fr_FR-siwis-medium"


def test_a_missing_recogniser_is_a_problem_that_says_what_to_do(settings, tmp_path):
    settings.MODELS_DIR = tmp_path

    assert "voiceapp fetch_models" in BuiltinProvider.problem(Setup())
