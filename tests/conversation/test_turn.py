import pytest

from tests.conversation.clocked import Clocked, script, sound
from tools.results import from_json
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.conversation.history import Message, ToolUse
from voiceapp.conversation.turn import MAX_TOOL_ROUNDS

SHIPPED, SLOTS = from_json({"status": "shipped"}), from_json({"slots": 2})
READ_BACK = from_json({"status": "needs_confirmation", "read_back": "Cancel it?"})


def only(kind, commands):
    return [command for command in commands if isinstance(command, kind)]


# Tools and their one answer


def test_parallel_tools_get_one_spoken_answer(turn):
    turn.model_calls("a", "b")

    assert turn.send(on.ToolFinished("b", SLOTS)) == [do.SubmitOutput("b", SLOTS)]
    assert turn.send(on.ToolFinished("a", SHIPPED)) == [
        do.SubmitOutput("a", SHIPPED),
        do.RequestResponse(),
    ]


def test_a_call_reported_twice_runs_once(turn):
    assert only(do.StartTool, turn.model_calls("a", "a")) == [do.StartTool("a", "quick", "{}")]


def test_the_answer_waits_for_the_end_of_the_calling_response(turn):
    turn.send(on.ResponseStarted("r"), on.ToolRequested("a", "quick", "{}"))

    assert turn.send(on.ToolFinished("a", SHIPPED)) == [do.SubmitOutput("a", SHIPPED)]
    assert turn.send(on.ResponseFinished("r")) == [do.RequestResponse()]


def test_the_answer_waits_for_the_lead_in_to_be_played(turn):
    turn.model_calls("a", lead_in_s=1.5)
    turn.send(on.ToolFinished("a", SHIPPED))
    turn.wait(2)

    assert turn.times(do.RequestResponse) == [1.5]


def test_a_response_that_saw_every_output_is_the_answer(turn):
    turn.model_calls("a")
    turn.send(on.SpeechStarted(), on.ToolFinished("a", SHIPPED), on.SpeechStopped("u2"))
    turn.model_says(1)
    turn.wait(10)

    assert not turn.times(do.RequestResponse)


def test_a_response_that_missed_an_output_is_not_the_answer(turn):
    turn.model_calls("a")
    turn.send(on.SpeechStarted(), on.SpeechStopped("u2"), on.ToolFinished("a", SHIPPED))
    turn.send(on.ResponseStarted("s", saw_outputs=False), on.AudioReceived("s", "i", sound(1)))
    turn.send(on.ResponseFinished("s"))
    turn.wait(2)

    assert turn.times(do.RequestResponse) == [1]


def test_an_ignored_request_is_repeated_and_then_the_provider_is_dropped(turn):
    turn.model_calls("a")
    turn.send(on.ToolFinished("a", SHIPPED))
    turn.wait(10)

    assert turn.times(do.RequestResponse) == [0, 3, 6]
    assert turn.times(do.Connect) == [9]


def test_a_typed_turn_replaces_a_response_that_was_on_its_way(turn):
    turn.send(on.CallerTyped("1042"), on.CallerTyped("no, 1043"))

    assert turn.send(on.ResponseStarted("r")) == [do.CancelResponse("r")]
    assert turn.send(on.ResponseFinished("r", completed=False)) == [do.RequestResponse()]


def test_a_loop_of_tool_calls_is_cut_off_aloud(turn):
    turn.send(on.CallerTyped("Hello"))
    for n in map(str, range(MAX_TOOL_ROUNDS + 1)):
        turn.send(on.ResponseStarted(n), on.ToolRequested(n, "quick", "{}"), on.ResponseFinished(n))
        turn.send(on.ToolFinished(n, SHIPPED))
    turn.wait(10)

    assert len(turn.times(do.StartTool)) == MAX_TOOL_ROUNDS
    assert len(turn.times(do.SubmitOutput)) == MAX_TOOL_ROUNDS + 1
    assert turn.lines == ["I'm stuck."]


def test_a_hosted_tool_that_needs_a_response_gets_one_and_no_output(turn):
    turn.send(on.ResponseStarted("r"), on.HostedToolStarted("m", "mcp"), on.ResponseFinished("r"))
    turn.wait(0.5)

    assert turn.send(on.HostedToolFinished("m", needs_response=True)) == [do.RequestResponse()]


def test_a_hosted_tool_that_stalls_is_not_waited_for_for_ever(turn):
    turn.send(on.ResponseStarted("r"), on.HostedToolStarted("x", "x"), on.ResponseFinished("r"))
    turn.wait(17.5)

    assert len(turn.times(do.RequestResponse)) == 1


# Waits


def test_a_quick_tool_gets_no_holding_phrase(turn):
    turn.model_calls("a")
    turn.wait(0.6)
    turn.send(on.ToolFinished("a", SHIPPED))

    assert not turn.times(do.Play)


def test_a_long_wait_gets_different_phrases_with_a_sound_between(turn):
    turn.model_calls("a")
    turn.wait(12)

    assert turn.lines == ["One moment.", "Still checking.", "Nearly there."]
    assert turn.times(do.Play, sound="phrase") == [0.7, 6.2, 11.7]
    assert turn.times(do.Play, sound="hold") == [4.5, 10]


def test_a_slow_tool_gets_its_own_phrase_at_once(turn):
    turn.model_calls("a", name="slow")

    assert turn.lines == ["This takes a while."]


def test_the_models_own_lead_in_stands_for_the_first_phrase(turn):
    turn.model_calls("a", name="slow", lead_in_s=1)
    turn.wait(5)

    assert turn.lines == ["Still checking."]
    assert turn.times(do.Play, sound="phrase") == [4.5]


def test_the_hold_sound_stands_in_for_a_clip_that_is_missing():
    turn = Clocked(clips=False)
    commands = turn.model_calls("a", name="slow")

    assert do.RenderClip("This takes a while.") in commands
    assert [play.sound for play in only(do.Play, commands)] == ["hold"]


def test_a_holding_phrase_that_cannot_be_rendered_is_still_captioned():
    turn = Clocked(clips=False)
    turn.send(on.ClipRendered("This takes a while.", b""))

    commands = turn.model_calls("a", name="slow")

    assert turn.lines == ["This takes a while."]
    assert [play.sound for play in only(do.Play, commands)] == ["hold"]


def test_so_is_one_whose_rendering_fails_only_after_it_was_due():
    turn = Clocked(clips=False)
    turn.model_calls("a", name="slow")

    turn.send(on.ClipRendered("This takes a while.", b""))
    turn.wait(1)

    assert turn.lines == ["This takes a while."]


def test_an_answer_with_no_voice_ends_the_wait(turn):
    turn.send(on.CallerTyped("Where is it?"))
    turn.send(on.ResponseStarted("r"))
    turn.wait(0.25)
    turn.send(on.AgentTranscribed("r", "i", "It has left.", final=False, aligned=True))

    commands = turn.send(on.AgentTranscribed("r", "i", "It has left."))

    assert [wait.answer_ms for wait in only(do.RecordWait, commands)] == [250]


def test_the_wait_is_timed_to_the_answer_and_not_to_the_phrase(turn):
    turn.model_calls("a")
    turn.wait(6)
    turn.send(on.ToolFinished("a", SHIPPED))

    assert only(do.RecordWait, turn.model_says(1)) == [do.RecordWait(1, 700, 6000, 1800)]


# Interruption and ending


def test_an_interruption_cuts_the_item_and_its_words_to_what_was_heard(turn):
    turn.model_says(4, "one two three four")
    turn.wait(2)

    assert turn.send(on.SpeechStarted()) == [
        do.Truncate("item-s", 2000),
        do.Caption("item-s", "agent", "one two…"),
        do.ClearPlayback(),
    ]


def cut_to(turn):
    [caption] = only(do.Caption, turn.send(on.SpeechStarted()))
    assert turn.machine.transcript.items[0].interrupted
    return caption.text


@pytest.mark.parametrize(
    ("heard_s", "heard"),
    [
        (0.5, ""),
        (0.9, "One…"),
        (1.9, "One two…"),
        (2, "One two three."),
        (5.9, "One two three. Four…"),
    ],
)
def test_no_sentence_counts_as_heard_before_its_own_audio_has_played(turn, heard_s, heard):
    turn.send(on.ResponseStarted("r"))
    for text, length_s in (("One two three.", 2), ("One two three. Four five.", 4)):
        turn.send(on.AgentTranscribed("r", "i", text, aligned=True))
        turn.send(on.AudioReceived("r", "i", sound(length_s)))
    turn.wait(heard_s)

    assert cut_to(turn) == heard


def test_words_whose_audio_never_came_were_not_heard(turn):
    turn.send(on.ResponseStarted("r"), on.AgentTranscribed("r", "i", "Cancel it?", final=False))

    assert cut_to(turn) == ""


def test_a_result_goes_into_the_history_after_what_was_said_while_it_was_awaited(turn):
    turn.model_calls("a")
    turn.send(on.CallerTyped("Hello?"), on.ToolFinished("a", SHIPPED))

    assert turn.machine.transcript.items[-2:] == [
        Message("caller", "Hello?"),
        ToolUse("a", "quick", "{}", SHIPPED),
    ]


def test_a_phrase_is_played_when_its_clip_comes_and_again_in_a_new_voice(turn):
    turn.send(on.PhraseOrdered("Bonjour."))
    assert do.Play(sound(1), "phrase") in turn.send(on.ClipRendered("Bonjour.", sound(1)))

    turn.send(on.ScriptChanged(script()))
    assert do.RenderClip("Bonjour.") in turn.send(on.PhraseOrdered("Bonjour."))


def test_late_audio_of_an_interrupted_response_is_dropped(turn):
    turn.send(on.ResponseStarted("r"), on.SpeechStarted())

    assert turn.send(on.AudioReceived("r", "i", sound(1))) == []


def say_goodbye(turn):
    turn.model_calls("bye", name="end_call", lead_in_s=4)
    turn.send(on.ToolFinished("bye", SHIPPED, then="hang_up"))


def test_hanging_up_waits_for_the_goodbye_and_asks_for_no_second_one(turn):
    say_goodbye(turn)
    turn.wait(10)

    assert turn.times(do.HangUp) == [4.3]
    assert not turn.times(do.RequestResponse)


def test_hanging_up_waits_for_a_late_mark_but_not_for_ever(turn):
    turn.send(on.MarkPlayed("the client answers marks"))
    say_goodbye(turn)
    turn.wait(10)

    assert turn.times(do.HangUp) == [6.3]


def test_a_caller_who_speaks_over_the_goodbye_is_not_hung_up_on(turn):
    say_goodbye(turn)
    turn.wait(1)
    turn.caller_says("wait")
    turn.model_says(1)
    turn.wait(10)

    assert not turn.times(do.HangUp)


def test_nor_is_one_who_spoke_before_the_tool_had_answered(turn):
    turn.model_calls("bye", name="end_call", lead_in_s=4)
    turn.send(
        on.SpeechStarted(), on.ToolFinished("bye", SHIPPED, "hang_up"), on.SpeechStopped("wait")
    )
    turn.model_says(1)
    turn.wait(10)

    assert not turn.times(do.HangUp)


def test_a_silent_caller_is_asked_after_and_then_left():
    turn = Clocked(idle_s=30)
    turn.wait(60)

    assert turn.lines == ["Still there?", "Goodbye, then."]
    assert turn.times(do.HangUp, reason="idle") == [32.3]


def test_the_time_limit_ends_the_call_whatever_the_caller_does():
    turn = Clocked(max_s=10)
    turn.send(on.SpeechStarted())
    turn.wait(11)
    turn.send(on.CallerTyped("Wait!"), on.KeyPressed("1"), on.SpeechStarted())
    turn.wait(10)

    assert turn.lines == ["Time is up."]
    assert len(turn.times(do.HangUp, reason="time_limit")) == 1


# Keys and buttons


def test_keys_become_one_turn_at_the_hash_or_after_a_pause(turn):
    turn.send(*map(on.KeyPressed, "99*1042#75"))
    turn.wait(3)

    assert turn.machine.transcript.items == [Message("caller", "1042"), Message("caller", "75")]


def test_keys_that_were_never_ended_do_not_follow_a_typed_message(turn):
    turn.send(*map(on.KeyPressed, "10"), on.CallerTyped("It is 1042"))
    turn.wait(3)

    assert turn.machine.transcript.items == [Message("caller", "It is 1042")]


def test_key_one_answers_a_read_back_with_yes(turn):
    turn.model_calls("a")

    assert do.AskToConfirm("Cancel it?") in turn.send(on.ToolFinished("a", READ_BACK))
    assert do.AddItem(Message("caller", "Yes")) in turn.send(on.KeyPressed("1"))


def test_a_button_with_no_read_back_on_show_does_nothing(turn):
    assert turn.send(on.ButtonPressed(yes=True)) == []


# Connections


def test_a_result_that_came_while_disconnected_is_replayed_and_spoken(turn):
    turn.model_calls("a")
    turn.send(on.ProviderLost("gone"), on.ToolFinished("a", SHIPPED))

    assert turn.send(on.ProviderReady()) == [
        do.Replay(
            [Message("caller", "", final=False, spoken=True), ToolUse("a", "quick", "{}", SHIPPED)]
        ),
        do.RequestResponse(),
    ]


def test_a_caller_cut_off_in_mid_sentence_is_asked_to_repeat(turn):
    turn.send(on.SpeechStarted(), on.ProviderLost("gone"))

    assert turn.lines == ["Say again?"]


def test_retries_come_first_then_the_fallback_then_a_person():
    turn = Clocked(fallbacks=1)
    steps = only(do.Connect | do.GiveUp, turn.send(*[on.ProviderLost("gone")] * 4))
    steps += only(do.Connect | do.GiveUp, turn.send(on.ProviderLost("bad key", retry=False)))

    retries = [do.Connect(after_s=wait) for wait in (0, 0.5, 2)]
    assert steps == [*retries, do.Connect(fall_back=True), do.GiveUp()]


def test_a_connection_is_renewed_at_a_quiet_moment_before_its_limit(turn):
    turn.send(on.ProviderReady(limit_s=100))
    turn.wait(80)
    turn.model_says(10)
    turn.wait(15)

    assert turn.times(do.Connect) == [90]


def test_backspace_takes_back_a_key(turn):
    keys = ["backspace", "1", "0", "9", "backspace", "4", "#"]

    assert do.Caption("ours-1", "caller", "104") in turn.send(*map(on.KeyPressed, keys))
