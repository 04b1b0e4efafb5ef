"""The one history of a call. Consent, the built-in engine and each new connection all read it."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from typing import Literal

from tools.results import Result

Role = Literal["caller", "agent", "system"]


@dataclass(slots=True)
class Message:
    role: Role
    text: str  # for the agent, as far as it was heard
    final: bool = True  # false while the words are still being transcribed
    interrupted: bool = False  # the caller did not hear it to its end
    offer: str = ""  # a tool that these words propose, to be called if the caller says yes
    fixed: bool = False  # a fixed phrase, or an operator's words
    by_rules: bool = False  # the built-in engine's rules wrote it, and no language model
    answers: str = ""  # the read-back on whose button the caller pressed


@dataclass(slots=True)
class ToolUse:
    """Once its result comes, it moves to after whatever was said while the tool ran."""

    tool_call_id: str
    name: str
    arguments: str  # JSON, as the model wrote it
    result: Result | None = None  # None while the tool runs


Item = Message | ToolUse


def snapshot(history: Iterable[Item]) -> list[Item]:
    """A copy that will not change, without the messages that have no words."""
    return [copy(item) for item in history if isinstance(item, ToolUse) or item.text]
