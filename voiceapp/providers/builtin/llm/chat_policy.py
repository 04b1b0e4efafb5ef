"""The policy that asks a language model, at an OpenAI-compatible address.

The rules still give each read-back, act on its yes and hear a request for another language, since
those must be exact. They answer everything while the model is failing.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing

import httpx2
from django.conf import settings
from pydantic import ValidationError

from voiceapp.conversation.events import Event, LanguageRequested, TroubleNoted
from voiceapp.conversation.history import Item, ToolUse
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.dialogue.policy import RulePolicy, Sentence
from voiceapp.providers.builtin.dialogue.rules import Dialogue
from voiceapp.providers.builtin.llm.completions import Chunk, Completion, Models, Unusable
from voiceapp.providers.builtin.llm.prompting import chat_request

PATIENCE_S = 8.0  # for each sentence, or for the tool calls
REST_AFTER_FAILURE_S = 30.0


class ChatPolicy(RulePolicy):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        address = httpx2.URL(settings.LLM_URL.rstrip("/").removesuffix("/chat/completions"))
        key = settings.LLM_API_KEY
        self._client = httpx2.AsyncClient(
            base_url=address.copy_with(path="/v1") if address.path == "/" else address,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=None,
        )
        self._model = setup.model or settings.LLM_MODEL
        self._resting_until = 0.0

    async def close(self) -> None:
        await self._client.aclose()

    async def reply(self, history: Sequence[Item]) -> AsyncIterator[Sentence | Event]:
        dialogue = await self.follow(history)
        if time.monotonic() >= self._resting_until and not _must_be_exact(dialogue, history):
            try:
                async with aclosing(self._ask(history)) as parts:
                    while part := await _in_time(parts):
                        yield Sentence(part) if isinstance(part, str) else part
                return
            except (httpx2.HTTPError, TimeoutError, ValidationError, Unusable) as error:
                self._resting_until = time.monotonic() + REST_AFTER_FAILURE_S
                yield TroubleNoted(
                    f"The language model failed ({_cause(error)}), so the built-in rules answered. "
                    "Check VOICEAPP_LLM_URL, VOICEAPP_LLM_MODEL and VOICEAPP_LLM_API_KEY."
                )
        async for each in super().reply(history):
            yield each

    async def _ask(self, history: Sequence[Item]) -> AsyncGenerator[str | Event]:
        self._model = self._model or await self._first_model()
        request = chat_request(self.setup, history, self._model)
        completion = Completion()
        async with self._client.sse("chat/completions", method="POST", json=request) as stream:
            stream.response.raise_for_status()
            async for event in stream:
                if event.data not in ("", "[DONE]"):
                    for sentence in completion.add(Chunk.model_validate_json(event.data)):
                        yield sentence
        for part in completion.end():
            yield part

    async def _first_model(self) -> str:
        response = (await self._client.get("models")).raise_for_status()
        for model in Models.model_validate_json(response.content).data:
            return model.id
        raise Unusable("it lists no model")


async def _in_time(parts: AsyncIterator[str | Event]) -> str | Event | None:
    async with asyncio.timeout(PATIENCE_S):
        return await anext(parts, None)


def _must_be_exact(dialogue: Dialogue, history: Sequence[Item]) -> bool:
    reads_back = dialogue.agenda.confirming and isinstance(history[-1], ToolUse)
    confirms = any(task.confirming for task in dialogue.next.calls)
    switches = any(isinstance(event, LanguageRequested) for event in dialogue.next.events)
    return reads_back or confirms or switches


def _cause(error: Exception) -> str:
    match error:
        case httpx2.HTTPStatusError():
            return f"it answered {error.response.status_code}"
        case TimeoutError():
            return f"it said nothing for {PATIENCE_S:g} s"
        case ValidationError():
            return "its reply was not a chat completion"
        case Unusable():
            return str(error)
    return type(error).__name__
