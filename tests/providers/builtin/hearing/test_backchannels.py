"""What stops the agent while it speaks, and what does not."""

import pytest

from tests.fakes.voice import bang, by_telephone, hum, say, silence
from voiceapp.conversation import events
from voiceapp.conversation.history import Message
from voiceapp.providers.builtin.hearing import backchannels

A_LONG_ANSWER = silence(600)
READ_BACK = [Message("agent", "I will cancel it. Shall I go ahead?")]


@pytest.mark.parametrize("sound", [hum(110), by_telephone(hum(190)), bang()], ids=range(3))
async def test_hums_and_noise_do_not_interrupt_but_words_do(engine, sound):
    engine.provider.playing(A_LONG_ANSWER)
    engine.hear(silence(0.5), sound)
    assert not await engine.is_interrupted()

    engine.hear(say("No, not that one."))

    assert "that one" in await engine.heard()


@pytest.mark.parametrize("nod", ["Okay.", "Yes.", "[[mˈhm]]"])
async def test_a_nod_neither_stops_a_read_back_nor_answers_it(start, clock, nod):
    engine = await start(READ_BACK)
    engine.provider.playing(A_LONG_ANSWER)
    engine.hear(by_telephone(say(nod)))
    await engine.has_judged()

    assert not engine.count(events.SpeechStarted)
    assert not engine.count(events.CallerTranscribed)


async def test_an_objection_stops_the_agent_within_its_first_word(engine, clock):
    engine.provider.playing(A_LONG_ANSWER)
    engine.hear(silence(0.5), say("Wait, stop.")[: len(silence(0.35))], then_silence_s=0)

    await engine.next(events.SpeechStarted)


async def test_yes_at_the_end_of_a_question_is_its_answer(start, clock):
    engine = await start(READ_BACK)
    engine.provider.playing(silence(0.5))
    engine.hear(say("Yes."))

    assert await engine.heard() == "Yes."


async def test_a_yes_that_began_well_before_the_end_is_no_answer_however_late_it_is_read(
    start, clock
):
    engine = await start(READ_BACK)
    engine.provider.playing(silence(3))
    engine.hear(say("Yes please."))
    await engine.is_interrupted()
    clock.now += 3
    await engine.has_judged()

    assert [each.text for each in engine.transcript.items if each.text] == [READ_BACK[0].text]


async def test_a_caller_who_was_cut_off_stops_the_agent_at_once_and_is_given_longer(engine, clock):
    engine.hear(say("Where is my order 1 0 4 2?"), then_silence_s=0.8)
    await engine.heard()
    engine.provider.playing(A_LONG_ANSWER)
    engine.hear(say("I said the lamp.")[: len(silence(0.3))], then_silence_s=0)
    await engine.is_interrupted()
    assert engine.count(events.SpeechStarted) == 2
    engine.hear(say("I said the lamp.")[len(silence(0.3)) :])
    await engine.heard()

    engine.provider.cleared()
    engine.hear(say("Where is my order 1 0 4 2?"), then_silence_s=0.6)
    await engine.next(events.CallerTranscribed, final=False)
    await engine.is_interrupted()

    assert engine.count(events.SpeechStopped) == 2


@pytest.mark.parametrize(
    ("opening", "voiced_s", "stops"),
    [
        ("Wait. Wait.", 0.2, True),
        ("Non.", 0.2, True),
        ("Ice. Ice.", 0.2, False),
        ("I want to", 0.45, True),
        ("", 0.45, False),
        ("", 0.9, True),
        ("I see. I se", 0.9, False),
        ("Okay. Okay.", 1.2, True),
    ],
)
def test_the_first_words_decide_whether_speech_interrupts(opening, voiced_s, stops):
    assert backchannels.interrupts(opening, voiced_s, voiced_s, "en") is stops


@pytest.mark.parametrize(
    "text", ["Mm-hmm.", "Uh-huh", "MHN", "Okay, okay.", "It's okay.", "D'accord."]
)
def test_nods(text):
    assert backchannels.is_nod(text, "en")


@pytest.mark.parametrize("text", ["No.", "Nah.", "Human!", "Stop.", "One.", "Okay, but wait."])
def test_short_words_that_are_not_nods(text):
    assert not backchannels.is_nod(text, "en")
