"""The one history of a call. Consent, the built-in engine and each new connection all read it."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Literal, NamedTuple

from tools.results import Result

Role = Literal["caller", "agent", "system"]


@dataclass(slots=True)
class Message:
    role: Role
    text: str  # for the agent, as far as it was heard
    final: bool = True  # false while the words are still being transcribed
    interrupted: bool = False  # the caller has not heard it to its end, or not yet
    offer: str = ""  # a tool that these words propose, to be called if the caller says yes
    fixed: bool = False  # a fixed phrase, or an operator's words
    by_rules: bool = False  # the built-in engine's rules wrote it, and no language model
    answers: str = ""  # the read-back on whose button the caller pressed
    spoken: bool = False  # by the caller, and not typed
    distorted: bool = False  # the caller's sound was, so the words may be wrong


@dataclass(slots=True)
class ToolUse:
    """Once its result comes, it moves to after whatever was said while the tool ran."""

    tool_call_id: str
    name: str
    arguments: str  # JSON, as the model wrote it
    result: Result | None = None  # None while the tool runs


Item = Message | ToolUse


def is_turn(item: Item) -> bool:
    """A turn of the caller's that has words, or may yet have. A cough has none."""
    return isinstance(item, Message) and item.role == "caller" and bool(item.text or not item.final)


def agent_messages(history: Sequence[Item]) -> list[Message]:
    """What the agent has said since the caller's last turn."""
    since = takewhile(lambda item: not is_turn(item), reversed(history))
    return [item for item in since if isinstance(item, Message) and item.role == "agent"][::-1]


class Heard(NamedTuple):
    text: str = ""
    by_model: bool = False  # and not by us, or the built-in engine's rules


def heard_last(history: Sequence[Item]) -> Heard:
    """The last speaker's words since the caller's turn, or none if their end was not heard."""
    said = agent_messages(history)
    if not said or said[-1].interrupted:
        return Heard()
    by_model, run = next(groupby(reversed(said), lambda each: not (each.fixed or each.by_rules)))
    own = list(run)[::-1]
    if by_model and any(each.interrupted and each.text for each in own):
        return Heard()  # only the built-in engine knows exactly where its words were cut
    return Heard(" ".join(each.text for each in own), by_model)


def before_last_turn(history: Sequence[Item]) -> tuple[Sequence[Item], Message | None]:
    """The caller's last turn, and what came before it."""
    for at, item in reversed(list(enumerate(history))):
        if is_turn(item) and isinstance(item, Message):
            return history[:at], item
    return history, None


def snapshot(history: Iterable[Item]) -> list[Item]:
    """A copy that will not change, without the messages that have no words."""
    return [copy(item) for item in history if isinstance(item, ToolUse) or item.text]
