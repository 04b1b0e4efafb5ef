"""That a change was not made is said in our own words, and heard."""

from tests.conversation.clocked import Clocked, sound
from tools.results import from_json
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on

FULL = "That day is full."
REFUSED = on.ToolFinished("a", from_json({"error": "refused", "message": FULL}), refusal=FULL)
CLIP = on.ClipRendered(FULL, sound(2))


def refused(*others):
    turn = Clocked()
    turn.model_calls("a", *others)
    turn.send(REFUSED)
    return turn


def test_we_say_a_refusal_and_the_model_is_not_asked_to():
    turn = refused()
    turn.send(CLIP)
    turn.wait(10)

    assert turn.lines == [FULL]
    assert turn.times(do.Play, audio=CLIP.audio) == [0]
    assert turn.times(do.RequestResponse) == []
    assert turn.machine.is_listening


def test_the_rest_of_a_batch_is_answered_after_the_refusal():
    turn = refused("b")
    turn.send(on.ToolFinished("b", from_json({"summary": "Open till six."})), CLIP)
    turn.wait(4)

    [asked_at] = turn.times(do.RequestResponse)
    assert turn.lines == [FULL]
    assert asked_at >= 2


def test_a_refusal_that_is_spoken_over_is_said_once_more_after_the_models_answer():
    turn = refused()
    turn.send(CLIP)
    for each in "123":
        turn.wait(0.2)
        turn.caller_says(each)
        turn.model_says(1, "It is booked.", response=each)
        turn.wait(2.5)

    assert turn.lines == [FULL, FULL]


def test_a_refusal_with_no_clip_is_left_to_the_model_and_the_wait_is_filled():
    turn = refused()
    turn.wait(7)

    assert turn.times(do.Play, sound="hold")[0] == 1.8
    assert turn.times(do.RequestResponse) == [6]


def test_a_refusal_is_not_said_over_an_operator():
    turn = refused("b")
    turn.send(on.AgentSuspended(on_hold=False))
    turn.wait(10)

    assert turn.lines == []
