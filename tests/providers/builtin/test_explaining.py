import pytest

from tests.support.talk import Talk, ready_made_tools
from voiceapp.conversation.events import TurnUnderstood
from voiceapp.providers.base import Setup


async def explanations(*turns, language="en", explains=True):
    """Of the last turn."""

    async def run_tool(name, arguments):
        return {"summary": "Done."}

    talk = Talk(Setup(language, tools=ready_made_tools(), explains=explains), run_tool)
    for turn in turns:
        await talk.say(turn)
    return [event.text for event in talk.events if isinstance(event, TurnUnderstood)]


@pytest.mark.parametrize(
    ("turns", "opening"),
    [
        (
            ["Where is my order 1042?"],
            "A request for check_order. Values so far: order number. It is clearly like",
        ),
        (
            ["Call me back", "07700 900123"],
            "An answer to the agent's question. Values so far: phone",
        ),
        (["Who won the cup?"], "Nothing that the agent can act on"),
        (["Put me through to a person"], "A request for a person"),
        (["Thanks, goodbye"], "A goodbye, and nothing else."),
    ],
)
async def test_a_turn_is_explained_once(turns, opening):
    (explanation,) = await explanations(*turns)

    assert explanation.startswith(opening)


async def test_an_explanation_is_in_the_language_of_the_call():
    (explanation,) = await explanations("Où est ma commande ?", language="fr")

    assert explanation.startswith("Une demande pour check_order.")


async def test_an_ordinary_call_is_not_explained():
    assert await explanations("Where is my order 1042?", explains=False) == []
