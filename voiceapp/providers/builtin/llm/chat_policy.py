"""The policy that asks a language model, at an OpenAI-compatible address.

The model chooses tools and their arguments. The rules still say what a tool has worded, act on a
yes to a read-back or on urgent words, and hear a request for another language, since those must be
exact. They also answer whenever the model's words do not pass `vetted`, and while it is failing.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, suppress
from math import inf

from tools.results import Json
from voiceapp.conversation.events import Event, LanguageRequested, TroubleNoted, UsageReported
from voiceapp.conversation.history import Item, ToolUse
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.dialogue.policy import RulePolicy, Sentence, Step
from voiceapp.providers.builtin.dialogue.response import tool_requested
from voiceapp.providers.builtin.dialogue.state import State
from voiceapp.providers.builtin.llm.prompting import chat_request
from voiceapp.providers.builtin.llm.readiness import DropsTools, make_ready
from voiceapp.providers.builtin.llm.server import FAILURES, ChatServer, explain
from voiceapp.providers.builtin.llm.vetting import has_exact_result, vetted
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for

PATIENCE_S = 8.0  # for a whole reply
REST_AFTER_FAILURE_S = 30.0


async def chat_problem(setup: Setup) -> str:
    """Why the model cannot be used, or "". One that can is left with its prompt warm."""
    try:
        async with aclosing(ChatServer(setup.model)) as server:
            await make_ready(server, setup)
    except FAILURES as error:
        return explain(error)
    return ""


class ChatPolicy(RulePolicy):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._server = ChatServer(setup.model)
        self._readying: asyncio.Task[Json] | None = None
        self._resting_until = 0.0

    async def warm(self) -> None:
        with suppress(*FAILURES):  # the first reply reports it
            await asyncio.gather(super().warm(), self._ready())

    async def close(self) -> None:
        if self._readying:
            self._readying.cancel()
            await asyncio.gather(self._readying, return_exceptions=True)
        await self._server.aclose()

    async def ignores(self, hint: str) -> bool:
        """The model is given every hint, unless the rules are standing in for it."""
        return time.monotonic() < self._resting_until and await super().ignores(hint)

    async def reply(self, history: Sequence[Item]) -> AsyncIterator[Sentence | Event]:
        state = await self.follow(history)
        answer: Sequence[Sentence | Event] = ()
        if time.monotonic() >= self._resting_until and not self._must_be_exact(state, history):
            try:
                answer, usage = await self._ask(state, history)
                yield usage
            except FAILURES as error:
                self._rest(error)
                yield TroubleNoted(explain(error))
        for part in answer or [each async for each in super().reply(history)]:
            yield part

    async def _ask(
        self, state: State, history: Sequence[Item]
    ) -> tuple[Sequence[Sentence | Event], UsageReported]:
        async with asyncio.timeout(PATIENCE_S):
            options = await self._ready()
            completion = await self._server.complete(chat_request(self.setup, history) | options)
        completion.check_finished()
        usage = UsageReported(completion.prompt_tokens, completion.completion_tokens)
        if completion.calls:  # any words beside them were written before the tools had answered
            return [tool_requested(c.name, c.arguments or "{}") for c in completion.calls], usage
        said = await asyncio.to_thread(vetted, completion.said(), self.setup, history, state)
        return [Sentence(each) for each in said], usage

    def _ready(self) -> asyncio.Future[Json]:
        """Shielded, as a cold server may need longer than a caller is kept waiting."""
        if not self._readying:
            self._readying = asyncio.create_task(make_ready(self._server, self.setup))
        return asyncio.shield(self._readying)

    def _rest(self, error: Exception) -> None:
        rest_s = inf if isinstance(error, DropsTools) else REST_AFTER_FAILURE_S
        self._resting_until = time.monotonic() + rest_s
        if self._readying and self._readying.done() and self._readying.exception():
            self._readying = None

    def _meeting(self, step: Step, state: State) -> State:
        return self._dialogue.outcomes.overruled(state, step) if isinstance(step, list) else state

    def _must_be_exact(self, state: State, history: Sequence[Item]) -> bool:
        follows_tool = bool(history) and isinstance(history[-1], ToolUse)
        confirms = any(request.confirming for request in state.next.calls)
        is_urgent = any(request.is_urgent for request in state.next.calls)
        switches = any(isinstance(event, LanguageRequested) for event in state.next.events)
        is_exact = follows_tool and has_exact_result(self.setup, history)
        warns = phrasebook_for(self.setup.language).say("distorted") in state.next.statements
        return confirms or is_urgent or switches or is_exact or warns
