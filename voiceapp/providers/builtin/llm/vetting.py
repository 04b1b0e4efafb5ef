"""Which of a model's own words may be said. Where none may, the rules answer.

A model can say anything, so it is given only the turns on which no fact of a tool's is at stake,
and results that have no words of their own. Each sentence is then checked against what it was told.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from tools.documents.keywords import terms
from tools.results import Done
from voiceapp.conversation.history import Item, Message, ToolUse
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.dialogue.policy import MAX_TURN_CHARS
from voiceapp.providers.builtin.dialogue.state import State
from voiceapp.providers.builtin.understanding.intents import Understanding
from voiceapp.providers.builtin.understanding.meaning import Remark
from voiceapp.providers.builtin.understanding.parameters import arguments_of

# The rules answer these from what has happened in the call.
RULES_REMARKS = (Remark.NEVER_MIND, Remark.PRIVATE, Remark.REPEAT, Remark.UPSET)
SHARE_FROM_DOCUMENTS = 0.5  # of a sentence's keywords, which leaves room to reword a passage


def has_exact_result(setup: Setup, history: Sequence[Item]) -> bool:
    """Whether something is still to be said that only the rules may word."""
    return not all(_may_be_worded(setup, use) for use in _unsaid(history))


def vetted(said: list[str], setup: Setup, history: Sequence[Item], state: State) -> list[str]:
    """It blocks, as it runs the classifier."""
    understanding = Understanding(setup.tools, setup.language)
    documents = {tool.name for tool in setup.tools if tool.role == "documents"}
    unsaid = _unsaid(history)
    called = {use.name for use in unsaid}
    turn = understanding.read(_last_turn(history))
    wanted = {*turn.possible_tools, *(request.tool for request in state.next.calls)}
    is_under_way = state.requests or has_exact_result(setup, history)
    if is_under_way or wanted - called - documents or turn.remark in RULES_REMARKS:
        return []

    def is_general(sentence: str) -> bool:
        """It is on no subject that a tool answers for, as the classifier reads it."""
        if understanding.phrasebook.has("callers_order", sentence) and not (called or wanted):
            return False
        meaning = understanding.read(sentence)
        tools = meaning.possible_tools - {understanding.goodbye, understanding.person}
        return tools <= documents if called or wanted else not tools

    results = " ".join(_stated([use.result.json for use in unsaid if use.result]))
    if called - documents:  # the arguments name what the fields are about
        source = " ".join([results, *_stated([arguments_of(use) for use in unsaid])])
        return [each for each in said if _is_drawn_from(source, each, setup.language, share=1)]
    if called or wanted:
        source = results or setup.instructions
        return [
            each
            for each in said
            if _is_drawn_from(source, each, setup.language, share=SHARE_FROM_DOCUMENTS)
            and is_general(each)
        ]
    # Once a tool has answered, even "That's all done" would be taken to be about its answer.
    has_subject = any(isinstance(item, ToolUse) and item.name not in documents for item in history)
    is_small_talk = all(is_general(s) and _figures(s) <= _figures(setup.instructions) for s in said)
    return said if is_small_talk and not has_subject else []


def _may_be_worded(setup: Setup, use: ToolUse) -> bool:
    tool = next((tool for tool in setup.tools if tool.name == use.name), None)
    if not tool or tool.changes_things or not isinstance(use.result, Done):
        return False
    return tool.role == "documents" or not (use.result.summary or tool.reply.get(setup.language))


def _unsaid(history: Sequence[Item]) -> list[ToolUse]:
    """The tools that still run, and those that have answered since the agent last spoke."""
    since = list(takewhile(lambda item: getattr(item, "role", "") != "agent", reversed(history)))
    uses = (item for item in history if isinstance(item, ToolUse))
    return [use for use in uses if use.result is None or use in since]


def _last_turn(history: Sequence[Item]) -> str:
    turns = [item.text for item in history if isinstance(item, Message) and item.role == "caller"]
    return turns[-1][-MAX_TURN_CHARS:] if turns else ""


def _stated(value: Any) -> Iterator[str]:
    """Its names and values. A field that is false or empty does not state its name."""
    if isinstance(value, dict):
        value = [[name, each] for name, each in value.items() if each]
    if isinstance(value, list):
        yield from (words for each in value for words in _stated(each))
    else:
        yield str(value)


def _is_drawn_from(source: str, sentence: str, language: str, *, share: float) -> bool:
    keywords = set(terms(sentence, language))
    found = keywords & set(terms(source, language))
    is_enough = bool(found) and len(found) >= share * len(keywords)
    return is_enough and _figures(sentence) <= _figures(source)


def _figures(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))
