import pytest

from voiceapp.providers.builtin.hearing.loops import said_once

ADDRESS = "27 Mill Lane, Leeds LS6 2QT"


@pytest.mark.parametrize(
    ("text", "once"),
    [
        (f"{ADDRESS} {ADDRESS} {ADDRESS} 27 Mill La", ADDRESS),
        (f"{ADDRESS}. 27 Mill Lane, leads LS6 to QT. 27 Mil", f"{ADDRESS}."),
        (f"It's {ADDRESS} {ADDRESS} {ADDRESS} 2", f"It's {ADDRESS}"),
        ("6, 1, 5, 2, 6, 1, 5, 2, 6, 1, 5", "6, 1, 5, 2"),
        ("Où est mon colis ? Où est mon colis ? Où est", "Où est mon colis ?"),
        (ADDRESS, ADDRESS),
    ],
)
def test_a_loop_that_ran_out_of_room_is_said_once(text, once):
    assert said_once(text, "en", ran_out=True) == once


@pytest.mark.parametrize(
    ("text", "once"),
    [
        ("Cancel it. Cancel it.", "Cancel it."),
        (f"It's {ADDRESS}, {ADDRESS}", f"It's {ADDRESS}"),
        ("twenty twenty", "twenty twenty"),
        ("Order 3, 0, 0, 0, 0, 0, 0, 0, 0", "Order 3, 0, 0, 0, 0, 0, 0, 0, 0"),
        ("Order one two six one two six", "Order one two six one two six"),
        ("I want to know, I want to cancel", "I want to know, I want to cancel"),
    ],
)
def test_of_a_whole_transcript_only_exact_repeats_go_and_no_digits(text, once):
    assert said_once(text, "en") == once
