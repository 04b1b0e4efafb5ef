"""What recognisers are told to expect."""

import pytest

from tests.support.talk import ready_made_tools
from tools.definitions.spec import ToolSpec
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.hearing.hints import MAX_TOKENS, Hints
from voiceapp.providers.terms import ranked


def tool(**properties):
    return ToolSpec("order", "", {"properties": properties})


def hints(terms):
    return Hints(terms, "en", encode=str.split)


def test_a_long_list_leaves_room_for_the_others():
    many = tool(town={"enum": [f"town{n}" for n in range(99)]}, size={"enum": ["extra_large"]})
    setup = Setup(key_terms=["CMD", "DPD"], caller_terms=["Teapot - 1 l, boxed"], tools=[many])

    assert ranked(setup)[:6] == ["CMD", "Teapot", "town0", "extra large", "DPD", "town1"]


def test_nothing_that_could_pass_for_a_proof_is_a_term():
    secret = tool(word={"enum": ["swordfish"], "writeOnly": True}, shop={"enum": [75011, "A-1042"]})
    setup = Setup(caller_terms=["Door sign 75011 jo@example.com"], tools=[secret])

    assert ranked(setup) == ["Door sign"]


def test_choices_that_callers_describe_in_their_own_words_are_no_terms():
    assert ranked(Setup(tools=ready_made_tools())) == []


def test_a_prompt_that_is_too_long_loses_repeated_words_and_then_its_last_terms():
    prompt = hints([f"green tea{n}" for n in range(500)]).before("My order")

    assert prompt.startswith("Green tea0, tea1, tea2")
    assert prompt.endswith(f"tea{MAX_TOKENS - 2}. My order.")


@pytest.mark.parametrize(
    ("text", "is_unclear", "is_suspect"),
    [
        ("Mocha.", True, True),
        ("Mocha.", False, False),
        ("Hello.", True, False),
        ("Latte, mocha, oat milk.", False, True),
    ],
)
def test_a_reading_that_may_be_the_prompt_is_checked(text, is_unclear, is_suspect):
    prompt = hints(["latte", "mocha", "oat milk"])

    assert prompt.may_be_given_back(text, is_unclear=is_unclear) is is_suspect
