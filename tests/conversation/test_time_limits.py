import pytest

from tests.conversation.clocked import Clocked
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on


def press_every_20_s(turn, keys, times=20):
    for n in range(times):
        if do.RequestResponse() in turn.send(*map(on.KeyPressed, keys)):
            turn.model_says(1, response=str(n))
        turn.wait(20)


@pytest.mark.parametrize(("keys", "hung_up_at"), [("*", 92.3), ("#", 92.3), ("1#", 202.3)])
def test_keys_alone_do_not_keep_a_call_alive(keys, hung_up_at):
    turn = Clocked(idle_s=90)
    press_every_20_s(turn, keys)

    assert turn.times(do.HangUp, reason="idle") == [hung_up_at]


def test_a_caller_who_speaks_between_keys_stays_on():
    turn = Clocked(idle_s=90)
    for n in range(4):
        press_every_20_s(turn, "1042#", times=6)
        turn.caller_says(f"u{n}")
        turn.model_says(1, response=f"r{n}")

    assert not turn.times(do.HangUp)


def test_keys_reach_an_operator_for_as_long_as_the_call_lasts():
    turn = Clocked(idle_s=1)
    turn.send(on.AgentSuspended(on_hold=False))
    turn.wait(60)

    assert do.Caption("ours-1", "caller", "42") in turn.send(*map(on.KeyPressed, "42#"))


@pytest.mark.parametrize(("on_hold", "hung_up_at"), [(False, 112.3), (True, 12.3)])
def test_time_with_an_operator_does_not_count_but_time_in_the_queue_does(on_hold, hung_up_at):
    turn = Clocked(max_s=10)
    turn.wait(4)
    turn.send(on.AgentSuspended(on_hold))
    turn.wait(100)
    turn.send(on.AgentResumed(), on.ProviderReady())
    turn.wait(30)

    assert turn.times(do.HangUp, reason="time_limit") == [hung_up_at]


@pytest.mark.parametrize(("typing_s", "asked_at"), [(120, [147]), (600, [210])])
def test_a_caller_who_is_typing_is_not_silent_until_it_has_gone_on_too_long(typing_s, asked_at):
    turn = Clocked(idle_s=90)
    for _ in range(typing_s // 3):
        turn.send(on.CallerIsTyping())
        turn.wait(3)
    turn.wait(200)

    assert turn.times(do.Caption, text="Still there?") == asked_at
    assert turn.times(do.HangUp) == [asked_at[0] + 62.3]


def test_typing_answers_are_you_still_there():
    turn = Clocked(idle_s=90)
    turn.wait(85)
    turn.send(on.CallerIsTyping())
    turn.wait(29)

    assert (turn.lines, turn.times(do.HangUp)) == (["Still there?"], [])
