"""Our own record of the conversation, from which any provider can take it up."""

from dataclasses import dataclass
from typing import Any, Literal

Json = dict[str, Any]
Role = Literal["caller", "agent", "system"]


@dataclass(slots=True)
class Message:
    role: Role
    text: str
    final: bool = True  # false while the words are still being transcribed
    offer: str = ""  # a tool that these words propose, to be called if the caller says yes
    fixed: bool = False  # one of our own lines
    answers: str = ""  # the read-back on whose button the caller pressed


@dataclass(slots=True)
class ToolUse:
    tool_call_id: str
    name: str
    arguments: str  # JSON, as the model wrote it
    output: Json | None = None  # None while the tool runs


Item = Message | ToolUse


def read_back_in(output: Json) -> str:
    """The question that a tool wants answered before it changes anything, if there is one."""
    return str(output.get("read_back", "")) if output.get("status") == "needs_confirmation" else ""
