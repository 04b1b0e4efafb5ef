"""What the caller and the desk's staff do, besides speaking."""

import pytest

from tools.results import from_json
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.conversation.history import Message, ToolUse, snapshot
from voiceapp.conversation.turn import HANG_UP_MARGIN_S
from voiceapp.conversation.waiting import HOLD_SOUND_AFTER_S

DONE = from_json({"summary": "Done."})


@pytest.mark.parametrize(("yes", "text"), [(True, "Yes"), (False, "No")])
def test_a_button_answers_the_read_back_on_show(turn, yes, text):
    read_back = from_json({"status": "needs_confirmation", "read_back": "Cancel it?"})
    turn.model_calls("a")
    turn.send(on.ToolFinished("a", read_back))

    commands = turn.send(on.ButtonPressed(yes))

    assert do.AddItem(Message("caller", text, answers="Cancel it?")) in commands
    assert do.AskToConfirm("") in commands


def test_typing_stops_the_answer_but_leaves_its_caption_whole(turn):
    turn.model_says(10, "It left our warehouse on Monday.")
    turn.wait(2)

    assert do.Truncate("item-s", 2000) in turn.send(on.CallerTyped("Thanks"))
    assert turn.machine.transcript.items[0] == Message("agent", "It left our warehouse on Monday.")


def test_a_hint_reaches_the_provider_and_starts_no_response(turn):
    commands = turn.send(on.HintGiven("Offer a voucher.")) + turn.wait(10)

    assert commands == [do.AddItem(Message("system", "Offer a voucher."))]


def test_a_transfer_waits_for_its_announcement_and_puts_the_caller_on_hold(turn):
    turn.model_calls("a", lead_in_s=1)
    turn.send(on.ToolFinished("a", DONE, "transfer"))
    turn.wait(4)

    at = 1 + HANG_UP_MARGIN_S
    assert turn.times(do.Transfer) == turn.times(do.Disconnect) == [at]
    assert turn.times(do.Play, sound="hold") == [round(at + HOLD_SOUND_AFTER_S, 3)]


def test_a_tool_that_ends_while_a_person_has_the_call_is_recorded_in_silence(turn):
    turn.model_calls("a")
    turn.send(on.AgentSuspended(on_hold=False))

    assert turn.send(on.ToolFinished("a", DONE, "hang_up")) + turn.wait(10) == []
    assert turn.machine.transcript.items[-1] == ToolUse("a", "quick", "{}", DONE)


def test_ending_a_call_that_a_person_has_lets_their_last_words_play(turn):
    turn.send(on.AgentSuspended(on_hold=False), on.PhraseOrdered("Hello.", by_operator=True))

    assert turn.send(on.EndOrdered("closed")) == []
    turn.wait(10)
    assert turn.times(do.HangUp) == [2 + HANG_UP_MARGIN_S]


def test_what_is_said_during_a_take_over_is_captioned_and_replayed_on_hand_back(turn):
    turn.send(on.AgentSuspended(on_hold=False))

    said = turn.send(on.CallerTranscribed("c", "It broke."), on.OperatorTranscribed("o", "Sorry."))

    assert said == [do.Caption("c", "caller", "It broke."), do.Caption("o", "operator", "Sorry.")]
    history = [Message("caller", "It broke.", spoken=True), Message("agent", "Sorry.", fixed=True)]
    assert turn.send(on.AgentResumed(), on.ProviderReady())[-1] == do.Replay(history)


def test_a_snapshot_leaves_out_wordless_turns_and_is_not_revised(turn):
    turn.send(on.CallerTranscribed("first", "Wear", final=False))
    turn.caller_says("second")

    taken = snapshot(turn.machine.transcript.items)
    turn.send(on.CallerTranscribed("first", "Where is it?"))

    assert taken == [Message("caller", "Wear", final=False, spoken=True)]
