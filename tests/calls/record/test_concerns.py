"""Which calls are going badly. The sentences are model-written."""

import pytest

from tools.models import ToolRun
from tools.results import from_json
from voiceapp.calls.models import Call
from voiceapp.calls.record.timeline import Timeline

SORRY = ("Blah", "Sorry, I didn't get that.")
UNKNOWN = ("Gift cards?", "I don't know.")
BROKEN = {"error": "timeout", "message": "That took too long."}


def concerns_after(*turns):
    """Each turn is the caller's words, then any replies and tools' results."""
    timeline = Timeline(call := Call())
    timeline.masked.add = lambda note: None  # no call is stored
    for words, *replies in turns:
        timeline.write("caller", words)
        for reply in replies:
            if isinstance(reply, str):
                timeline.write("agent", reply)
            else:
                timeline.tool_finished(ToolRun(name="tool"), from_json(reply))
    return call.concerns


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("This is ridiculous, I've waited three weeks", ["anger"]),
        ("I'm absolutely FURIOUS", ["anger"]),
        ("Where the hell is my parcel?", ["anger"]),
        ("No. You’re not listening", ["anger"]),
        ("I'm not happy at all", ["anger"]),
        ("J’en ai marre, c'est inadmissible", ["anger"]),
        ("Vous vous moquez de moi ?", ["anger"]),
        ("Ça m'énerve, j'en ai ras-le-bol", ["anger"]),
        ("It's urgent", ["urgent"]),
        ("The kettle caught fire", ["urgent"]),
        ("J'en ai besoin d'urgence", ["urgent"]),
        ("Je me suis brûlée", ["urgent"]),
        ("You useless lot will hear from my lawyer", ["urgent", "anger"]),
        ("I'm not angry, and it's not urgent", []),
        ("Je ne suis pas en colère, rien d'urgent", []),
        ("Ce n'est pas très urgent", []),
        ("Stupid question, but is the Bloody Mary glass in stock?", []),
        ("Non merci, ça suffit", []),
    ],
)
def test_a_callers_words_raise_a_concern_that_lasts(words, expected):
    assert concerns_after((words,), *((f"Order {n}", f"It is {n}.") for n in range(5))) == expected


@pytest.mark.parametrize(
    "turns",
    [
        [SORRY, UNKNOWN],
        [SORRY, ("Hello", "Hello."), ("",), ("",), ("",), UNKNOWN],
        [("Euh", "Je n'ai pas compris."), ("Le truc", "Je ne sais pas.")],
        [("My order", BROKEN, "One moment."), ("Well?", BROKEN, "It is slow.")],
        [(words, "What is the order number?") for words in ("My order", "No idea", "I said")],
    ],
)
def test_two_recent_misses_are_a_concern(turns):
    assert concerns_after(*turns) == ["misses"]


@pytest.mark.parametrize(
    "turns",
    [
        [("My order", BROKEN, "I couldn't find it. I don't know why.")],
        [("My order", "What is the order number?"), ("1042", "What is your postcode?"), SORRY],
        [SORRY, UNKNOWN, *((f"Order {n}", {"summary": "Sent"}, f"{n} left.") for n in range(3))],
        [("Hello", "I am sorry that you are angry about this urgent matter.")],
    ],
    ids=["one turn", "asking for details", "recovered", "the agent's words"],
)
def test_an_ordinary_call_is_no_concern(turns):
    assert concerns_after(*turns) == []
