"""When a turn starts and ends, and what is heard in it."""

import pytest

from tests.fakes.voice import bang, by_telephone, hum, say, silence
from tools import spoken
from voiceapp.conversation import events
from voiceapp.providers.builtin.hearing import end_of_turn

QUESTION = "Where is my order C M D 1 0 4 2?"
A_LONG_ANSWER = silence(600)


def digits(text, language="en"):
    return spoken.find("order-number", text, language)[0].value[-4:]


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


async def test_a_caller_who_never_pauses_is_answered_in_the_end(engine, clock):
    engine.hear(say("and then it went on and on and on and") * 30, then_silence_s=0)

    assert "on and on" in await engine.heard()


async def test_the_agents_own_silence_setting_lengthens_the_wait(start):
    engine = await start(silence_ms=2500)
    engine.hear(say(QUESTION), then_silence_s=0)

    assert (await engine.next(events.SpeechStopped)).ago_s >= 2.5


@pytest.mark.parametrize("sound", [hum(110), by_telephone(hum(190)), bang()], ids=range(3))
async def test_hums_and_noise_do_not_interrupt_but_words_do(engine, sound):
    engine.provider.playing(A_LONG_ANSWER)
    engine.hear(silence(0.5), sound)
    assert not await engine.is_interrupted()

    engine.hear(say("No, not that one."))

    assert "that one" in await engine.heard()


async def test_speech_interrupts_within_its_first_quarter_second(engine):
    engine.provider.playing(A_LONG_ANSWER)
    engine.hear(silence(0.5), say("Hold on a moment.")[: len(silence(0.25))], then_silence_s=0)

    assert await engine.is_interrupted()


async def test_yes_is_a_nod_during_an_answer_and_a_reply_after_it(engine):
    engine.provider.playing(A_LONG_ANSWER)
    engine.hear(say("Yes."))
    assert await engine.heard() == ""

    engine.provider.cleared()
    engine.hear(say("Yes."))
    assert await engine.heard() == "Yes."


async def test_french_is_heard(french, start):
    engine = await start(language="fr")
    engine.hear(by_telephone(say("Où en est ma commande mille quarante-deux ?", "fr")))

    assert digits(await engine.heard(), "fr") == "1042"


@pytest.mark.parametrize(
    ("text", "expected", "pause_s", "needed_s"),
    [
        ("Where is my parcel?", [], 0, end_of_turn.DONE_S),
        ("SW1A 1AA.", ["postcode"], 0, end_of_turn.DONE_S),
        ("I ordered a lamp.", [], 0, end_of_turn.PERHAPS_DONE_S),
        ("Yes.", [], 0, end_of_turn.PERHAPS_DONE_S),
        ("Hello.", [], 0, end_of_turn.BARELY_BEGUN_S),
        ("My order number is", [], 0, end_of_turn.UNFINISHED_S),
        ("Order 1, 0,", ["order-number"], 0, end_of_turn.UNFINISHED_S),
        ("1, 0, 4, 2.", ["order-number"], 0.6, 0.6 + end_of_turn.RHYTHM_MARGIN_S),
    ],
)
def test_the_words_decide_how_long_a_silence_ends_the_turn(text, expected, pause_s, needed_s):
    assert end_of_turn.silence_needed_s(text, "en", expected, pause_s) == needed_s


@pytest.mark.parametrize("text", ["Mm-hmm.", "Uh-huh", "MHN", "Okay, okay.", "D'accord."])
def test_nods(text):
    assert end_of_turn.is_nod(text, "en")


@pytest.mark.parametrize("text", ["No.", "Nah.", "Human!", "Stop.", "One.", "Okay, but wait."])
def test_short_words_that_are_not_nods(text):
    assert not end_of_turn.is_nod(text, "en")
