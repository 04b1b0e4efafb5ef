"""A turn and its response, in each order in which a provider may tell of them."""

import pytest

from tests.conversation.clocked import Clocked
from voiceapp.conversation.commands import CancelResponse, RequestResponse
from voiceapp.providers.base import Setup
from voiceapp.providers.realtime.ledger import Ledger
from voiceapp.providers.realtime.reader import Reader
from voiceapp.providers.realtime.writer import Writer
from voiceapp.providers.realtime.xai import Xai

BUFFER = "input_audio_buffer"
FRAMES = {
    "start": {"type": f"{BUFFER}.speech_started", "item_id": "turn"},
    "unnamed_start": {"type": f"{BUFFER}.speech_started"},
    "next_start": {"type": f"{BUFFER}.speech_started", "item_id": "next"},
    "stop": {"type": f"{BUFFER}.speech_stopped", "item_id": "turn"},
    "commit": {"type": f"{BUFFER}.committed", "item_id": "turn"},
    "response": {"type": "response.created", "response": {"id": "r"}},
    "tagged": {"type": "response.created", "response": {"id": "r", "metadata": {"asked": "yes"}}},
    "words": {"type": "response.output_audio_transcript.done", "item_id": "a", "transcript": "Hi."},
    "done": {"type": "response.done", "response": {"id": "r"}},
    "transcript": {
        "type": "conversation.item.input_audio_transcription.completed",
        "item_id": "turn",
        "transcript": "Hello",
    },
}


def play(steps):
    turn, dialect, ledger = Clocked(), Xai(Setup()), Ledger()
    reader, writer = Reader(dialect, ledger), Writer(dialect, ledger)
    for step in steps.split():
        if step == "request":
            list(writer.write(RequestResponse()))
        else:
            turn.send(*reader.read(FRAMES[step]))
    return turn


@pytest.mark.parametrize(
    "steps",
    [
        "start stop commit response words done transcript",
        "start response stop commit words done transcript",
        "start response words stop commit done transcript",
        "start response words done stop commit transcript",
        "unnamed_start response stop commit words done transcript",
        "response start stop commit words done transcript",
        "response stop commit words done transcript",
        "request tagged done request start response stop commit words done transcript",
    ],
)
def test_the_providers_own_response_answers_the_turn(steps):
    turn = play(steps)
    turn.wait(10)

    said = [(each.role, each.text) for each in turn.machine.transcript.items if each.text]
    assert said == [("caller", "Hello"), ("agent", "Hi.")]
    assert not [each for _, each in turn.log if isinstance(each, CancelResponse | RequestResponse)]
    assert turn.machine.is_listening


@pytest.mark.parametrize(
    "steps",
    ["request start tagged", "request start response", "start stop commit next_start response"],
)
def test_a_response_that_crossed_the_callers_words_is_cancelled(steps):
    assert play(steps).log[-1][1] == CancelResponse("r")


def test_a_late_stop_does_not_end_the_turn_after_it():
    assert not play("start response done next_start stop commit").wait(10)
