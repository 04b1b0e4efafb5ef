"""A caller who is too loud for their microphone is told so, when it may have cost them a value."""

import pytest

from tests.fakes.voice import by_telephone, for_hearing, overdriven, say, silence
from tests.providers.builtin.dialogue.test_dialogue import NEEDS_PROOF, NOT_FOUND, SHIPPED
from voiceapp.conversation import events
from voiceapp.providers.builtin.hearing.clipping import is_clipped

NUMBER = "Where is my order C M D 1 0 4 2?"


@pytest.mark.parametrize("text", [NUMBER, "Nine, one, one, nine."])
@pytest.mark.parametrize("line", [bytes, by_telephone])
def test_clipping_is_told_from_loud_speech_at_any_level(text, line):
    loud, clipped = (for_hearing(line(overdriven(say(text), by_db))) for by_db in (0, 26))

    assert not is_clipped(loud)
    assert is_clipped(clipped)
    assert is_clipped(clipped / 8)


def test_silence_is_not_clipped():
    assert not is_clipped(for_hearing(silence(1)))


@pytest.mark.parametrize(("by_db", "distorted"), [(0, False), (26, True)])
async def test_a_clipped_turn_is_reported(engine, by_db, distorted):
    engine.hear(overdriven(say(NUMBER), by_db))

    assert (await engine.next(events.CallerTranscribed, final=True)).distorted is distorted


async def test_the_caller_is_told_once_a_value_from_a_clipped_turn_is_refused(talk_with):
    talk = talk_with(check_order=[NEEDS_PROOF, NOT_FOUND, NOT_FOUND])

    assert await talk.say("Where is order 1842?", distorted=True) == NEEDS_PROOF["message"]
    refusal = await talk.say("75011")

    assert refusal.startswith("The sound is distorted, so please speak more softly, or use the key")
    assert "No such order." in refusal
    assert "distorted" not in await talk.say("Order 1043")


@pytest.mark.parametrize("output", [{"error": "unknown", "message": "No such item."}, {"a": []}])
async def test_the_caller_is_told_when_a_shops_tool_finds_nothing(talk_with, stock_tool, output):
    talk = talk_with(stock_tool({"sku": {"type": "string"}}), check_stock=[output])
    await talk.say("Check the stock")

    assert "distorted" in await talk.say("4471", distorted=True)


@pytest.mark.parametrize(
    ("language", "request_", "warning"),
    [("en", "Where is order 1042?", "distorted"), ("fr", "Où en est la commande 1042 ?", "saturé")],
)
async def test_the_caller_is_told_when_no_value_is_heard(talk_with, language, request_, warning):
    talk = talk_with(language=language, check_order=[NEEDS_PROOF])
    await talk.say(request_)

    assert warning in await talk.say("Boom, poon, poon.", distorted=True)


async def test_clipping_that_did_no_harm_is_not_spoken_of(talk_with):
    talk = talk_with(check_order=[SHIPPED, NOT_FOUND])

    assert await talk.say("Where is 1042? Postcode 75011", distorted=True) == SHIPPED["summary"]
    assert "distorted" not in await talk.say("Where is order 1043? Postcode 75011")
