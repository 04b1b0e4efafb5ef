import numpy as np
import pytest

from tests.fakes.voice import by_telephone, say, silence
from voiceapp.conversation.audio import SAMPLE_RATE
from voiceapp.providers.builtin.pcm import to_pcm, to_samples

STEP_S = 0.1


@pytest.fixture
def answer():
    text = "Your order has been shipped, and it should arrive on Friday."
    return say(text, voice="en_US-ljspeech-medium")


@pytest.fixture
def interrupts(engine, answer, clock):
    """Play the answer while the microphone picks up `heard`."""

    async def play(heard):
        engine.provider.playing(answer)
        step = len(silence(STEP_S))
        for at in range(0, len(heard), step):
            clock.now += STEP_S
            engine.hear(heard[at : at + step], then_silence_s=0)
            if await engine.is_interrupted():
                return True
        return False

    return play


def in_a_room(audio, delay_s=0.3):
    reflections = np.random.default_rng(0).normal(0, 0.02, SAMPLE_RATE // 4)
    reflections *= np.exp(-np.linspace(0, 7, len(reflections)))
    echoed = np.convolve(to_samples(audio), [1, *reflections])
    return silence(delay_s) + to_pcm(0.2 * echoed.astype(np.float32))


async def test_its_own_voice_from_a_loudspeaker_does_not_interrupt_it(interrupts, answer):
    assert not await interrupts(in_a_room(answer))


async def test_its_own_voice_down_a_slow_telephone_line_does_not_interrupt_it(interrupts, answer):
    assert not await interrupts(by_telephone(in_a_room(answer, delay_s=0.7)))


async def test_a_caller_is_heard_over_the_echo(interrupts, answer):
    echoed = to_samples(in_a_room(answer))
    caller = to_samples(silence(1) + say("Excuse me, that is not what I asked for."))

    assert await interrupts(to_pcm(echoed[: len(caller)] + caller))
