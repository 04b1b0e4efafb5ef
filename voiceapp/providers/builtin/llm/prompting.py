"""The conversation as a request for a chat completion."""

import json
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from tools.results import Json, for_model
from voiceapp.conversation.history import Item, Message, ToolUse
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.understanding.parameters import arguments_of

MAX_ITEMS = 60
MAX_TOKENS = 1024
RUNNING = {"status": "still running"}
OPENING = "(The call begins.)"
CALL_ID_CHARS = 9  # Mistral takes exactly so many, all letters or digits
# llama.cpp's grammar cannot count far. Arguments are checked before a tool runs in any case.
UPPER_BOUNDS = ("maxLength", "maxItems")


def chat_request(setup: Setup, history: Sequence[Item]) -> Json:
    request = {"messages": _messages(setup, history[-MAX_ITEMS:]), "max_tokens": MAX_TOKENS}
    if declarations := [_unbounded(tool.declaration()) for tool in setup.tools]:
        request["tools"] = [{"type": each.pop("type"), "function": each} for each in declarations]
    return request


def _unbounded(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_unbounded(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _unbounded(value)
        for key, value in schema.items()
        if not (key in UPPER_BOUNDS and isinstance(value, int))
    }


def _messages(setup: Setup, history: Sequence[Item]) -> list[Json]:
    """Many models insist on one system message, then the user, then turns that alternate.

    The greeting stays out of the system message, so that the prompt starts as the warmed one did.
    """
    notes = [setup.instructions]
    turns: list[Json] = []
    for item in history:
        match item:
            case Message("system", text):
                notes.append(f"A supervisor, whom the caller cannot hear, tells you: {text}")
            case Message("caller", text):
                _add_words(turns, "user", text)
            case Message(_, text):
                if not turns:
                    _add_words(turns, "user", OPENING)
                _add_words(turns, "assistant", text)
                if item.offer:
                    notes.append(f'A yes to "{text}" means that you should call {item.offer}.')
            case ToolUse() if turns:
                _add_tool_use(turns, item)
    return [{"role": "system", "content": "\n\n".join(filter(None, notes))}, *turns]


def _add_words(turns: list[Json], role: str, text: str) -> None:
    if role == "user" and turns and turns[-1]["role"] == "tool":
        turns.append({"role": "assistant", "content": "…"})  # the caller spoke before it could
    if turns and turns[-1]["role"] == role:
        turns[-1]["content"] += f" {text}"
    else:
        turns.append({"role": role, "content": text})


def _add_tool_use(turns: list[Json], use: ToolUse) -> None:
    """Calls made together share one message, which their outputs follow."""
    asker = next(turn for turn in reversed(turns) if turn["role"] != "tool")
    if asker["role"] != "assistant":
        turns.append(asker := {"role": "assistant", "content": ""})
    function = {"name": use.name, "arguments": json.dumps(arguments_of(use), ensure_ascii=False)}
    call_id = sha256(use.tool_call_id.encode()).hexdigest()[:CALL_ID_CHARS]
    call = {"id": call_id, "type": "function", "function": function}
    asker.setdefault("tool_calls", []).append(call)
    output = json.dumps(for_model(use.result) if use.result else RUNNING, ensure_ascii=False)
    turns.append({"role": "tool", "tool_call_id": call_id, "content": output})
