"""The agent's responses, one at a time: the mind's sentences become audio and captions."""

import asyncio
import time
from collections.abc import Callable, Sequence

from voiceapp.conversation import events
from voiceapp.conversation.audio import seconds
from voiceapp.conversation.history import ToolUse
from voiceapp.providers.builtin.dialogue.base import Policy
from voiceapp.providers.builtin.memory import Answer, Memory
from voiceapp.providers.builtin.speaking.synthesis import Voice


class Responder:
    def __init__(
        self,
        policy: Policy,
        voice: Voice | None,
        memory: Memory,
        emit: Callable[[events.Event], None],
    ) -> None:
        self.voice = voice
        self.answer = Answer()  # the latest
        self._policy, self._memory, self._emit = policy, memory, emit
        # For each response, the sentences that it need not say again; None for an empty one.
        self._wanted: asyncio.Queue[Sequence[str] | None] = asyncio.Queue()
        self._task: asyncio.Task[None] | None = None
        self._silent_at = 0.0

    def respond(self) -> None:
        self._wanted.put_nowait(())

    def carry_on(self) -> None:
        """Respond to a turn with no words: with the rest of what it interrupted, if anything."""
        said = []
        if self.answer.heard_ms is not None and self._memory.last is self.answer.message:
            said, self.answer.message.text = self.answer.heard_whole, ""
        self._wanted.put_nowait(said if self._memory.is_owed_an_answer else None)

    def stop(self) -> bool:
        """Whether a response was under way."""
        while not self._wanted.empty():
            self._wanted.get_nowait()
        return bool(self._task and self._task.cancel())

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                said = await self._wanted.get()
                self.answer = Answer()
                self._task = tasks.create_task(self._respond(said))
                self._emit(events.ResponseStarted(self.answer.id))
                await asyncio.wait([self._task])
                self._emit(events.ResponseFinished(self.answer.id, not self._task.cancelled()))

    async def _respond(self, said: Sequence[str] | None) -> None:
        if said is None:
            return
        answer, self._silent_at = self.answer, time.monotonic()
        history = self._memory.history
        self._memory.add(answer.message)
        async for part in self._policy.reply(history):
            match part:
                case str() if part in said:
                    answer.add(part).ends_ms = 0
                case str():
                    await self._say(part)
                case events.ToolRequested(tool_call_id, name, arguments):
                    self._memory.add(ToolUse(tool_call_id, name, arguments))
                    self._emit(part)
                case _:
                    self._emit(part)
        if answer.caption:
            self._emit(events.AgentTranscribed(answer.id, answer.id, answer.caption))

    async def _say(self, text: str) -> None:
        answer = self.answer
        sentence = answer.add(text)
        answer.caption = f"{answer.caption} {text}".strip()
        self._emit(events.AgentTranscribed(answer.id, answer.id, answer.caption, final=False))
        if self.voice:
            async for audio in self.voice.say(
                text, self._policy.setup.language, due=self._silent_at
            ):
                answer.length_ms += 1000 * seconds(audio)
                self._silent_at = max(self._silent_at, time.monotonic()) + seconds(audio)
                self._emit(events.AudioReceived(answer.id, answer.id, audio))
        sentence.ends_ms = answer.length_ms
