"""When a turn starts and ends, and what is heard in it."""

from concurrent.futures import Future

import numpy as np
import pytest

from tests.fakes.voice import by_telephone, say, silence
from tests.providers.builtin.conftest import CHECK_ORDER
from tools import spoken
from tools.definitions.spec import ToolSpec
from voiceapp.conversation import commands, events
from voiceapp.conversation.history import Message
from voiceapp.providers.builtin.hearing import end_of_turn
from voiceapp.providers.builtin.hearing.end_of_turn import Fit
from voiceapp.providers.builtin.hearing.utterance import Utterance
from voiceapp.providers.builtin.pcm import to_pcm, to_samples

QUESTION = "Where is my order C M D 1 0 4 2?"
CHATTER = "The weather in the mountains was lovely all through the summer, and the lake was warm."
WANTS_A_CATALOGUE = "Send me the catalogue."
CATALOGUE = ToolSpec(
    "send_catalogue",
    "Posts the catalogue.",
    {"properties": {"address": {"type": "string"}}, "required": ["address"]},
    examples={"en": [WANTS_A_CATALOGUE, "Can I have a catalogue?", "Post me your brochure"]},
)


def digits(text, language="en"):
    return spoken.find("order-number", text, language)[0].value[-4:]


def faintly(text):
    return to_pcm(to_samples(say(text, voice="en_US-ljspeech-medium")) / 10)


async def test_a_turn_is_reported_as_a_hosted_provider_would(engine):
    engine.hear(silence(0.5), say(QUESTION))

    await engine.next(events.SpeechStarted)
    stopped = await engine.next(events.SpeechStopped)
    heard = await engine.next(events.CallerTranscribed, item_id=stopped.item_id, final=True)
    await engine.next(events.ResponseStarted)

    assert heard.text.startswith("Where is my order")
    assert digits(heard.text) == "1042"


async def test_a_client_that_stops_sending_is_still_heard(engine):
    engine.hear(say("Has my parcel shipped?"), then_silence_s=0)

    assert "parcel" in await engine.heard()


async def test_a_number_dictated_slowly_on_the_telephone_is_one_turn(engine, clock):
    words = ["My order number is", "seven,", "three,", "nine,", "five."]
    for word in words[:-1]:
        engine.hear(by_telephone(say(word)), then_silence_s=0.7)
        await engine.next(events.CallerTranscribed, final=False)
    engine.hear(by_telephone(say(words[-1])))

    assert digits(await engine.heard()) == "7395"
    assert engine.count(events.SpeechStopped) == 1


async def test_a_turn_longer_than_whispers_window_keeps_both_ends(engine):
    rambling = say("I have been waiting at home for the whole of this week.") + silence(0.4)
    engine.hear(say("Good morning to you."), silence(0.3), rambling * 11, say(QUESTION))

    heard = await engine.heard()

    assert heard.startswith("Good morning")
    assert digits(heard) == "1042"


def test_a_long_turns_last_word_is_not_heard_alone():
    def lengths(last_frames):
        turn = Utterance([np.zeros(1)] * 250, -25, cut_in=False, expected=())
        turn.end_part(Future())
        turn.frames += [np.zeros(1)] * last_frames
        turn.rejoin_if_brief(longest_s=25)
        return len(turn.parts), len(turn.samples)

    assert lengths(20) == (0, 270)
    assert lengths(100) == (1, 100)


async def test_a_caller_who_never_pauses_is_answered_in_the_end(engine, clock):
    engine.hear(say("and then it went on and on and on and") * 30, then_silence_s=0)

    assert "on and on" in await engine.heard()


async def test_the_agents_own_silence_setting_lengthens_the_wait(start):
    engine = await start(silence_ms=2500)
    engine.hear(say(QUESTION), then_silence_s=0)

    assert (await engine.next(events.SpeechStopped)).ago_s >= 2.5


async def test_french_is_heard(french, start):
    engine = await start(language="fr")
    engine.hear(by_telephone(say("Où en est ma commande mille quarante-deux ?", "fr")))

    assert digits(await engine.heard(), "fr") == "1042"


async def test_no_tool_is_called_for_a_turn_that_may_not_be_over(engine, clock):
    engine.hear(say(QUESTION), then_silence_s=0.25)
    await engine.next(events.CallerTranscribed, final=False)
    engine.hear(say("No, sorry, it is C M D 7 3 9 5."))

    [call] = [each for each in await engine.response() if isinstance(each, events.ToolRequested)]

    assert "7395" in call.arguments
    assert engine.count(events.ToolRequested) == 1


@pytest.mark.parametrize(
    ("text", "fit"),
    [
        ("Where is my order 1042?", Fit.COMPLETE),
        ("Where is my order?", Fit.PARTIAL),
        ("Hello.", Fit.REMARK),
        ("Right, that makes sense.", Fit.NOD),
        ("Okay, thank you.", Fit.NOD),
        (CHATTER, Fit.NOT_UNDERSTOOD),
    ],
)
async def test_the_dialogue_says_how_a_turn_fits_and_expects_no_more_for_it(engine, text, fit):
    assert await engine.provider.rehearse(text) is fit
    assert engine.provider.expected_formats() == []


async def test_background_talk_is_no_turn_and_stays_out_of_the_callers(engine, clock):
    engine.hear(faintly(CHATTER), say("Where is my order?"), faintly(CHATTER), then_silence_s=0)

    assert await engine.heard() == "Where is my order?"


async def test_background_talk_alone_takes_no_turn(engine, clock):
    engine.hear(faintly(CHATTER))
    await engine.has_judged()

    assert not engine.count(events.SpeechStarted)


async def test_a_soft_voice_that_makes_a_request_is_the_callers(engine):
    engine.hear(faintly("Has my parcel shipped?"))

    assert (await engine.heard()).rstrip(".?") == "Has my parcel shipped"


@pytest.mark.parametrize(
    ("request_", "talk"),
    [
        ("Where is my order?", "Has my parcel shipped? I told them about it on Monday."),
        (WANTS_A_CATALOGUE, "Did you feed the dog this morning? He looks hungry."),
    ],
)
async def test_once_the_caller_has_spoken_faint_talk_is_no_request_and_no_value(
    start, clock, request_, talk
):
    engine = await start(tools=[CHECK_ORDER, CATALOGUE])
    engine.hear(say(request_))
    await engine.response()

    engine.hear(faintly(talk))
    await engine.has_judged()

    assert engine.count(events.SpeechStarted) == 1


async def test_one_stressed_word_does_not_make_faint_talk_the_callers(engine, clock):
    engine.hear(say("Where is my order?"))
    await engine.response()
    stressed = to_pcm(to_samples(say("Well,")) / 3)

    engine.hear(stressed, faintly(CHATTER))
    await engine.has_judged()

    assert engine.count(events.SpeechStarted) == 1


async def test_a_caller_who_has_moved_away_is_heard_on_saying_it_again_and_from_then_on(
    engine, clock
):
    engine.hear(say("Good morning to you."))
    await engine.response()
    for _ in range(2):
        engine.hear(faintly("Has my parcel shipped?"))
        await engine.has_judged()
    assert "parcel" in await engine.heard()

    engine.hear(faintly(CHATTER))

    assert "mountains" in await engine.heard()
    assert engine.count(events.SpeechStarted) == 3


@pytest.mark.parametrize(
    ("text", "fit"),
    [
        ("14 Orchard Close.", Fit.UNFINISHED),
        ("1600 Orchard Close, Norwich.", Fit.UNFINISHED),
        ("14 Orchard Close, Norwich, NR2 3AB.", Fit.COMPLETE),
    ],
)
async def test_an_address_is_unfinished_until_its_postcode(start, text, fit):
    engine = await start([Message("caller", WANTS_A_CATALOGUE)], tools=[CHECK_ORDER, CATALOGUE])
    engine.provider.send(commands.RequestResponse())
    await engine.response()

    assert await engine.provider.rehearse(text) is fit


@pytest.mark.parametrize(
    ("text", "fit", "pause_s", "needed_s"),
    [
        ("Where is my parcel?", Fit.COMPLETE, 0, end_of_turn.DONE_S),
        ("I ordered a lamp.", Fit.COMPLETE, 0, end_of_turn.DONE_S),
        ("SW1A 1AA", Fit.COMPLETE, 0, end_of_turn.DONE_S),
        ("Who is it from?", Fit.REMARK, 0, end_of_turn.DONE_S),
        ("That is all for today.", Fit.REMARK, 0, end_of_turn.PERHAPS_DONE_S),
        ("No.", Fit.REMARK, 0, end_of_turn.PERHAPS_DONE_S),
        ("Yes.", Fit.CONSENT, 0, end_of_turn.CONSENT_S),
        ("Hello.", Fit.REMARK, 0, end_of_turn.MORE_LIKELY_S),
        ("Book me a table.", Fit.PARTIAL, 0, end_of_turn.MORE_LIKELY_S),
        ("Let me look for it.", Fit.NO_ANSWER, 0, end_of_turn.MORE_LIKELY_S),
        ("My parcel hasn't.", Fit.COMPLETE, 0, end_of_turn.MORE_LIKELY_S),
        ("Can you tell me?", Fit.REMARK, 0, end_of_turn.MORE_LIKELY_S),
        ("I ordered a blue", Fit.COMPLETE, 0, end_of_turn.MORE_LIKELY_S),
        ("My order number is", Fit.NOT_UNDERSTOOD, 0, end_of_turn.UNFINISHED_S),
        ("14 Orchard Close.", Fit.UNFINISHED, 0, end_of_turn.UNFINISHED_S),
        ("Order 1, 0,", Fit.COMPLETE, 0, end_of_turn.UNFINISHED_S),
        ("1, 0, 4, 2.", Fit.COMPLETE, 0.6, 0.6 + end_of_turn.RHYTHM_MARGIN_S),
    ],
)
def test_the_words_decide_how_long_a_silence_ends_the_turn(text, fit, pause_s, needed_s):
    assert end_of_turn.silence_needed_s(text, "en", fit, pause_s) == needed_s


@pytest.mark.parametrize("text", ["Je voudrais savoir.", "Pouvez-vous me dire ?", "J'ai reçu."])
def test_a_french_hesitation_is_not_the_end(text):
    assert end_of_turn.silence_needed_s(text, "fr", Fit.COMPLETE, 0) == end_of_turn.MORE_LIKELY_S
