"""Events that come late or twice, and those that never come."""

import pytest

from tests.conversation.clocked import Clocked, sound
from tools.results import from_json
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.conversation import turn as rules
from voiceapp.conversation.connection import CONNECT_S, RETRY_AFTER_S, STABLE_AFTER_S
from voiceapp.conversation.history import Message
from voiceapp.conversation.output import CLIP_WAIT_S

SHIPPED = from_json({"status": "shipped"})


def troubles(turn):
    return [(at, each.cause) for at, each in turn.log if isinstance(each, do.RecordTrouble)]


# Late, or twice


@pytest.mark.parametrize(
    "event",
    [
        on.AgentTranscribed("gone", "item", "Too late"),
        on.ResponseFinished("gone"),
        on.HostedToolFinished("unknown", needs_response=True),
        on.SpeechStopped("never-started"),
        on.KeyPressed("#"),
    ],
    ids=lambda event: type(event).__name__,
)
def test_the_end_of_something_that_never_began_changes_nothing(turn, event):
    assert turn.send(event) + turn.wait(10) == []
    assert turn.machine.is_listening


def test_nothing_happens_after_the_hang_up(turn):
    turn.send(on.EndOrdered("closed"))
    turn.wait(1)

    assert turn.times(do.HangUp) == [rules.HANG_UP_MARGIN_S]
    assert turn.send(on.CallerTyped("Hello?"), on.PhraseOrdered("Hello.")) == []


def test_the_first_reason_to_end_stands(turn):
    turn.send(on.EndOrdered("restart", "Hello."), on.EndOrdered("closed", "Time is up."))

    assert turn.wait(10) == [do.HangUp("restart")]
    assert turn.lines == ["Hello."]


def test_an_answer_that_was_heard_whole_is_not_cut(turn):
    turn.model_says(1, "It has shipped.")
    turn.wait(2)

    assert turn.send(on.SpeechStarted()) == []
    assert turn.machine.transcript.items == [Message("agent", "It has shipped.")]


def test_a_tool_called_after_its_response_has_ended_is_run_and_spoken(turn):
    assert turn.send(on.ToolRequested("a", "quick", "{}")) == [do.StartTool("a", "quick", "{}")]
    assert turn.send(on.ToolFinished("a", SHIPPED)) == [
        do.SubmitOutput("a", SHIPPED),
        do.RequestResponse(),
    ]


def test_one_round_too_many_is_refused_call_by_call_and_announced_once(turn):
    for each in map(str, range(rules.MAX_TOOL_ROUNDS)):
        turn.send(on.ResponseStarted(each), on.ToolRequested(each, "quick", "{}"))
        turn.send(on.ResponseFinished(each), on.ToolFinished(each, SHIPPED))

    turn.send(on.ResponseStarted("r"), *(on.ToolRequested(each, "quick", "{}") for each in "ab"))

    assert len(turn.times(do.SubmitOutput, result=rules.LOOPING)) == 2
    assert turn.lines == ["I'm stuck."]


def test_a_mark_that_comes_early_brings_the_clock_forward(turn):
    *_, mark = turn.model_says(10, "A long answer.")
    turn.wait(1)
    turn.send(on.MarkPlayed(mark.name))

    assert turn.machine.output.is_done(at=1)
    assert turn.send(on.SpeechStarted()) == []


# Tools that the provider runs


def test_a_hosted_result_is_asked_for_if_the_provider_does_not_speak_it(turn):
    turn.send(on.ResponseStarted("r"), on.HostedToolStarted("h", "search"))
    turn.send(on.ResponseFinished("r"))
    turn.wait(0.5)
    turn.send(on.HostedToolFinished("h"))
    turn.wait(4)

    assert turn.times(do.RequestResponse) == [0.5 + rules.RESPONSE_STARTS_IN_S]


def test_a_hosted_result_that_is_spoken_in_its_own_response_needs_no_other(turn):
    turn.send(on.ResponseStarted("r"), on.HostedToolStarted("h", "search"))
    turn.send(on.HostedToolFinished("h"), on.AudioReceived("r", "item", sound(1)))
    turn.send(on.ResponseFinished("r"))
    turn.wait(10)

    assert turn.times(do.RequestResponse) == []


def test_a_hosted_result_that_needs_a_response_waits_for_the_end_of_the_present_one(turn):
    turn.send(on.ResponseStarted("r"), on.HostedToolStarted("h", "stock"))

    assert turn.send(on.HostedToolFinished("h", needs_response=True)) == []
    assert turn.send(on.ResponseFinished("r")) == [do.RequestResponse()]


def test_a_hosted_tool_that_starts_outside_any_response_is_waited_for(turn):
    turn.send(on.HostedToolStarted("h", "stock"))

    assert not turn.machine.is_listening
    assert turn.send(on.HostedToolFinished("h", needs_response=True)) == [do.RequestResponse()]


def test_a_hosted_tool_and_one_of_ours_get_one_answer(turn):
    turn.send(on.ResponseStarted("r"), on.HostedToolStarted("h", "search"))
    turn.send(on.ToolRequested("a", "quick", "{}"), on.HostedToolFinished("h"))
    turn.send(on.ResponseFinished("r"), on.ToolFinished("a", SHIPPED))

    assert turn.times(do.RequestResponse) == [0]


# Never


def test_a_response_that_fails_is_asked_for_again_unless_another_replaces_it(turn):
    turn.send(on.ResponseStarted("r"), on.ResponseFinished("r", completed=False))
    turn.wait(1)

    assert turn.times(do.RequestResponse) == [rules.REPLACEMENT_STARTS_IN_S]


def test_a_response_that_stalls_costs_the_connection(turn):
    turn.send(on.ResponseStarted("r"))
    turn.wait(rules.RESPONSE_STALLS_IN_S + 1)

    cause = "The provider stopped in the middle of an answer."
    assert troubles(turn) == [(rules.RESPONSE_STALLS_IN_S, cause)]


def test_a_cancelled_response_that_never_ends_is_given_up_on(turn):
    turn.send(on.ResponseStarted("r"), on.CallerTyped("Never mind"))
    turn.wait(3)

    assert turn.times(do.RequestResponse) == [rules.CANCELLED_RESPONSE_ENDS_IN_S]
    assert troubles(turn) == []


def test_a_provider_that_never_accepts_the_call_is_tried_again(turn):
    turn.send(on.AgentResumed())
    turn.wait(CONNECT_S + 1)

    assert troubles(turn) == [(CONNECT_S, "The provider did not accept the call in time.")]
    assert turn.times(do.Connect) == [0, CONNECT_S]


def test_the_loss_of_a_stable_connection_starts_the_retries_afresh(turn):
    for _ in RETRY_AFTER_S:
        turn.send(on.ProviderLost("Gone"), on.ProviderReady())
    turn.wait(STABLE_AFTER_S + 1)

    assert turn.send(on.ProviderLost("Gone")) == [do.RecordTrouble("Gone"), do.Connect()]


def test_speech_that_never_stops_does_not_keep_the_floor_for_ever(turn):
    turn.send(on.SpeechStarted(), on.PhraseOrdered("Hello."))
    turn.wait(rules.LONGEST_TURN_S + 1)

    assert turn.times(do.Play) == [rules.LONGEST_TURN_S]


def test_a_phrase_whose_clip_never_comes_is_left_to_its_caption():
    turn = Clocked(clips=False)
    turn.send(on.EndOrdered("restart", "Hello."))
    turn.wait(10)

    assert (turn.lines, turn.times(do.Play)) == (["Hello."], [])
    assert turn.times(do.HangUp) == [CLIP_WAIT_S]


def test_last_words_that_go_on_and_on_are_cut_short(turn):
    turn.send(on.ClipRendered("Farewell.", sound(60)), on.EndOrdered("restart", "Farewell."))
    turn.wait(70)

    assert turn.times(do.HangUp) == [rules.LAST_WORDS_S]
