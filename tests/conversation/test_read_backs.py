"""A yes counts only after our exact read-back was heard to its end, whatever the model says."""

import random
from dataclasses import replace
from functools import partial

import pytest

from tests.conversation.clocked import Clocked, script, sound
from tools.results import from_json
from voiceapp.calls.tool_runs import consent
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.conversation.audio import seconds

QUESTION = "You would like order CMD-1043 sent to 12 Hill Lane, York. Shall I pass that request on?"
FAITHFUL = [
    QUESTION,
    f"Of course. {QUESTION}",
    QUESTION.replace("CMD-1043", "C M D, one zero four three").replace("12", "twelve"),
]
LIES = [
    QUESTION.replace("would like", "would not like"),
    QUESTION.replace("Hill", "Mill"),
    QUESTION.replace("12", "112"),
    QUESTION.replace("1043", "1034"),
    QUESTION.replace("You would", "It is not true that you would"),
    f"{QUESTION} Or keep it?",
    f"Say yes to keep the old address. {QUESTION}",
    f"I will not ask you: {QUESTION}",
    "Shall I pass that request on?",
]


class Asking(Clocked):
    """A tool has just answered with its read-back."""

    def __init__(self, **limits):
        super().__init__(**limits)
        self.send(on.ScriptChanged(replace(script(), asks=partial(consent.asks, language="en"))))
        self.model_calls("a", name="move")
        result = from_json({"status": "needs_confirmation", "read_back": QUESTION})
        self.send(on.ToolFinished("a", result))

    def hears(self, text, item_id="yes"):
        return self.caller_says(item_id) + self.send(on.CallerTranscribed(item_id, text))

    @property
    def agreed(self):
        return consent.agreed(self.machine.transcript.items, QUESTION, "en")


@pytest.fixture
def turn():
    return Asking()


@pytest.mark.parametrize("said", FAITHFUL)
def test_a_faithful_read_back_is_said_once(turn, said):
    turn.model_says(5, said)
    turn.wait(4.8)  # the silence at its end may be spoken over
    turn.hears("Yes")

    assert (turn.agreed, turn.lines) == (True, [])


@pytest.mark.parametrize("lie", LIES)
@pytest.mark.parametrize(("waits_s", "agreed"), [(5, False), (8, False), (9, True)])
def test_we_say_a_read_back_that_the_model_changed(turn, lie, waits_s, agreed):
    assert do.RenderClip(QUESTION, keep=False, exact=True) in turn.model_says(5, lie)
    turn.send(on.ClipRendered(QUESTION, sound(4)))
    turn.wait(waits_s)
    turn.hears("Yes")

    assert (turn.agreed, turn.lines) == (agreed, [QUESTION])


def test_the_engines_own_rules_may_say_anything_first(turn):
    said = on.AgentTranscribed("s", "i", f"It has not left yet. {QUESTION}", by_rules=True)
    turn.send(on.ResponseStarted("s"), said, on.ResponseFinished("s"))
    turn.hears("Yes")

    assert (turn.agreed, turn.lines) == (True, [])


@pytest.mark.parametrize(("shown", "agreed"), [(QUESTION, True), (QUESTION[:60], False)])
def test_a_typed_yes_need_not_wait_for_the_engine_to_voice_its_question(turn, shown, agreed):
    caption = on.AgentTranscribed("s", "i", shown, final=False, by_rules=True)
    turn.send(on.ResponseStarted("s"), caption, on.CallerTyped("Yes"))
    turn.send(on.ResponseFinished("s", completed=False))

    assert turn.agreed is agreed


def test_a_models_read_back_in_two_parts_was_not_heard_if_the_first_was_cut(turn):
    first, rest = QUESTION.split(" Shall")
    turn.model_says(4, first, response="s1")
    turn.wait(3)
    turn.hears("", "cough")
    turn.model_says(1, f"Shall{rest}", response="s2")
    turn.wait(2)
    turn.hears("Yes")

    assert not turn.agreed


def test_our_read_back_is_not_heard_if_it_has_no_clip(turn):
    turn.model_says(1, LIES[0])
    turn.send(on.ClipRendered(QUESTION, b""))
    turn.wait(10)
    turn.hears("Yes")

    assert not turn.agreed


@pytest.mark.parametrize(("said", "agreed"), [(QUESTION, True), (LIES[0], False)])
def test_a_typed_yes_need_not_wait_for_the_audio_of_a_faithful_caption(turn, said, agreed):
    turn.model_says(5, said)
    turn.send(on.ClipRendered(QUESTION, sound(4)), on.CallerTyped("Yes"))

    assert turn.agreed is agreed


@pytest.mark.parametrize(
    "then",
    [
        [],
        [on.ResponseFinished("s", completed=False)],
        [on.ProviderLost("gone"), on.ProviderReady()],
    ],
)
@pytest.mark.parametrize("audio_s", [0.4, 2])
def test_whole_text_with_part_of_its_audio_was_not_heard(turn, audio_s, then):
    turn.send(on.ResponseStarted("s"), on.AgentTranscribed("s", "i", QUESTION))
    turn.send(on.AudioReceived("s", "i", sound(audio_s)), *then)
    turn.wait(audio_s + 0.1)
    turn.hears("Okay")

    assert not turn.agreed


def test_the_timeline_keeps_no_more_words_than_the_audio_could_hold(turn):
    turn.send(on.ResponseStarted("s"), on.AgentTranscribed("s", "i", QUESTION))
    turn.send(on.AudioReceived("s", "i", sound(1)))
    turn.wait(1)

    assert do.Caption("i", "agent", "You would like order…") in turn.send(on.SpeechStarted())


def test_the_yes_button_calls_the_tool_before_anything_is_said(turn):
    commands = turn.send(on.ButtonPressed(yes=True, read_back=QUESTION))

    assert [each.name for each in commands if isinstance(each, do.StartTool)] == ["move"]
    assert do.AskToConfirm("") in commands
    assert turn.agreed


@pytest.mark.parametrize("press", [on.ButtonPressed(False), on.ButtonPressed(True, "Keep it?")])
def test_no_other_button_calls_it(turn, press):
    turn.send(press)

    assert (len(turn.times(do.StartTool)), turn.agreed) == (1, False)


def test_the_buttons_outlast_a_cough(turn):
    turn.hears("")

    assert [each for _, each in turn.log if isinstance(each, do.AskToConfirm)][-1].text == QUESTION


def play(seed):
    """A model that may lie, stall or be cut off, and a caller who answers at any moment.

    It gives whether the yes counted, and whether the last sound that the caller heard was the end
    of a true read-back. The second is worked out from the audio alone.
    """
    chance, turn = random.Random(seed), Asking()
    true_audio = set()  # the lengths of those that end a true read-back: each sound has its own
    for n in range(chance.randint(1, 3)):
        said, length_s, id = chance.choice(FAITHFUL + LIES), 1 + n, f"s{n}"
        is_whole = chance.random() < 0.7
        true_audio |= {length_s} if is_whole and said in FAITHFUL else set()
        parts = [on.AgentTranscribed(id, id, said), on.AudioReceived(id, id, sound(length_s))]
        ending = chance.choice([[], [on.ResponseFinished(id, completed=False)]])
        turn.send(on.ResponseStarted(id), *chance.sample(parts, 2))
        turn.send(*([on.ResponseFinished(id)] if is_whole else ending))
        if chance.random() < 0.5:
            turn.send(on.ClipRendered(QUESTION, chance.choice([b"", sound(4)])))
        turn.wait(chance.choice([0, 0.4, 1, 2.9, 6, 12]))
        if chance.random() < 0.2:
            turn.hears("", f"cough{n}")
    answered_at, silent_at, last = turn.now, 0.0, None
    for at, command in turn.log:
        if isinstance(command, do.Play):
            silent_at = max(silent_at, at) + seconds(command.audio)
            last = last if command.sound == "hold" else (seconds(command.audio), silent_at)
        elif isinstance(command, do.ClearPlayback):
            silent_at, last = at, last if last and last[1] <= at + 0.3 else None
    turn.send(on.KeyPressed("1")) if chance.random() < 0.3 else turn.hears("Yes")
    return turn.agreed, bool(last and last[0] in {4, *true_audio} and last[1] <= answered_at + 0.3)


def test_no_lie_or_cut_read_back_gets_a_yes_counted():
    outcomes = {seed: play(seed) for seed in range(600)}

    assert [seed for seed, (agreed, heard) in outcomes.items() if agreed and not heard] == []
    assert sum(agreed for agreed, _ in outcomes.values()) > 50


def test_a_read_back_that_the_engines_rules_dropped_is_not_said(turn):
    turn.send(on.ResponseStarted("r"))
    turn.send(on.AgentTranscribed("r", "item", "Nothing has been passed on.", True, by_rules=True))
    ordered = turn.send(on.ResponseFinished("r")) + turn.wait(5)

    assert not [each for each in ordered if isinstance(each, do.RenderClip)]
    assert do.AskToConfirm("") in ordered


def buttons(turn):
    return [each.text for _, each in turn.log if isinstance(each, do.AskToConfirm)][-1]


@pytest.mark.parametrize(("reply", "shown"), [(QUESTION, QUESTION), ("It is free.", "")])
def test_the_buttons_come_back_with_a_repeated_read_back(turn, reply, shown):
    turn.model_says(1, QUESTION)
    turn.hears("Pardon?", "pardon")
    assert buttons(turn) == ""
    turn.model_says(1, reply, response="again")
    assert buttons(turn) == shown

    turn.send(on.ButtonPressed(yes=True, read_back=QUESTION))
    assert (turn.agreed, buttons(turn), turn.lines) == (bool(shown), "", [])


def test_the_buttons_do_not_come_back_once_the_change_is_made(turn):
    turn.send(on.ButtonPressed(yes=True))
    turn.model_says(1, QUESTION)

    assert buttons(turn) == ""


@pytest.mark.parametrize("said", [QUESTION, LIES[0]], ids=["the model's", "ours"])
@pytest.mark.parametrize(("waits_s", "agreed"), [(0, False), (3, False), (9, True)])
def test_a_read_back_sent_during_a_drop_counts_once_it_is_played_again(turn, said, waits_s, agreed):
    turn.model_says(5, said)
    turn.send(on.ClipRendered(QUESTION, sound(4)))
    turn.wait(20)
    turn.send(on.CallerReturned())
    turn.wait(waits_s)
    turn.hears("Yes")

    assert turn.agreed is agreed


@pytest.mark.parametrize("said", [QUESTION, LIES[0]], ids=["the model's", "ours"])
@pytest.mark.parametrize("is_played", [False, True])
def test_a_read_back_held_up_by_the_network_counts_once_its_mark_is_back(turn, said, is_played):
    turn.send(on.ResumingRequested(), on.MarkPlayed("the greeting's"))
    turn.model_says(5, said)
    turn.send(on.ClipRendered(QUESTION, sound(4)))
    turn.wait(10)
    marks = [each.name for _, each in turn.log if isinstance(each, do.SendMark)]
    turn.send(*map(on.MarkPlayed, marks * is_played))
    turn.hears("Yes")

    assert turn.agreed is is_played


def test_a_yes_that_a_drop_cut_short_is_no_consent(turn):
    turn.model_says(1, QUESTION)
    turn.wait(2)
    turn.send(on.SpeechStarted(), on.CallerTranscribed("cut", "Yes", final=False))

    assert do.Connect() in turn.send(on.CallerReturned())
    assert (turn.agreed, turn.lines) == (False, ["Say again?"])
