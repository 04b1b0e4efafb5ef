"""A caller who is back after a gap hears again whatever was not played to its end."""

from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.conversation.audio import seconds


def played_again_s(turn):
    clear, *commands = turn.send(on.CallerReturned())
    assert clear == do.ClearPlayback()
    return [seconds(each.audio) for each in commands if isinstance(each, do.Play)]


def test_only_what_follows_the_last_confirmed_mark_is_played_again(turn):
    turn.model_says(1, response="a")
    turn.model_says(3, response="b")
    turn.send(on.PhraseOrdered("Hello."), on.MarkPlayed("m1"))

    assert played_again_s(turn) == [3, 2]
    turn.send(on.MarkPlayed("m2"))  # from before the gap
    assert played_again_s(turn) == [3, 2]
    turn.send(on.MarkPlayed("m7"))
    assert played_again_s(turn) == []


def test_an_answer_that_was_interrupted_is_not(turn):
    turn.model_says(3)
    turn.caller_says()

    assert played_again_s(turn) == []


def test_nor_is_the_hold_sound(turn):
    turn.send(on.AgentSuspended(on_hold=True))
    turn.wait(10)

    assert turn.times(do.Play, sound="hold")
    assert played_again_s(turn) == []


def test_an_interruption_is_measured_from_the_second_playing(turn):
    turn.model_says(4, "one two three four")
    turn.wait(10)
    turn.send(on.CallerReturned())
    turn.wait(2)

    assert do.Caption("item-s", "agent", "one two…") in turn.send(on.SpeechStarted())
