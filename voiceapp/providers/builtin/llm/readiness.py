"""Before a chat model is used: whether its server passes it tools, and having its prompt read."""

import asyncio
import time
from dataclasses import dataclass
from math import inf

import httpx2

from tools.definitions.spec import ToolSpec
from tools.results import Json
from voiceapp.conversation.history import Message
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.llm.completions import Completion, Unusable
from voiceapp.providers.builtin.llm.prompting import chat_request
from voiceapp.providers.builtin.llm.server import ChatServer

READY_IN_S = 120  # the server may have to load its model
STAYS_WARM_S = 240  # Ollama unloads a model after five idle minutes
STAYS_REFUSED_S = 300  # so that each caller need not wait for the same verdict
PROBE_TOKENS = 64
PROBE = ToolSpec("line_test", "Tests the line. Call it when asked for the line test.", {})
QUESTION = [Message("caller", "Please run the line test.")]

_USAGE = {"stream_options": {"include_usage": True}}
_NO_REASONING = {"reasoning_effort": "none"}  # thinking first delays every answer
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}  # for llama.cpp and vLLM
# A strict server refuses a field that it does not know, so these are tried in turn.
OPTIONS: tuple[Json, ...] = (
    _USAGE | _NO_REASONING | _NO_THINKING,
    _USAGE | _NO_REASONING,
    _USAGE | _NO_THINKING,
    _USAGE,
    {},
)
REFUSALS = (400, 422, 500)


class DropsTools(Unusable):
    def __init__(self) -> None:
        super().__init__(
            "its server does not pass it the tools; it needs a chat template that has them"
        )


@dataclass
class _Proven:
    options: Json
    prompt: Json | None = None  # the last that was warmed
    warm_until: float = -inf


_proven: dict[tuple[str, str], _Proven] = {}  # by server and model
_refused_until: dict[tuple[str, str], float] = {}


async def make_ready(server: ChatServer, setup: Setup) -> Json:
    """Gives the options to send with each request, or raises one of the server's `FAILURES`."""
    async with asyncio.timeout(READY_IN_S):
        proven = _proven.get(server.id) or _Proven(await _probe(server))
        _proven[server.id] = proven
        prompt = chat_request(setup, QUESTION)
        if prompt != proven.prompt or time.monotonic() > proven.warm_until:
            await server.complete(prompt | proven.options | {"max_tokens": 1})
            proven.prompt, proven.warm_until = prompt, time.monotonic() + STAYS_WARM_S
        return proven.options


async def _probe(server: ChatServer) -> Json:
    """A model has been given a tool if it calls it, or if the tool makes its prompt longer."""
    if time.monotonic() < _refused_until.get(server.id, -inf):
        raise DropsTools
    options, with_tool = await _ask_for_the_tool(server)
    if not with_tool.calls:
        bare = chat_request(Setup(), QUESTION) | options | {"max_tokens": 1}
        if with_tool.prompt_tokens <= (await server.complete(bare)).prompt_tokens:
            _refused_until[server.id] = time.monotonic() + STAYS_REFUSED_S
            raise DropsTools
    return options


async def _ask_for_the_tool(server: ChatServer) -> tuple[Json, Completion]:
    request = chat_request(Setup(tools=[PROBE]), QUESTION) | {"max_tokens": PROBE_TOKENS}
    for options in OPTIONS[:-1]:
        try:
            return options, await server.complete(request | options)
        except httpx2.HTTPStatusError as error:
            if error.response.status_code not in REFUSALS:
                raise
    return OPTIONS[-1], await server.complete(request | OPTIONS[-1])
