"""The agent's responses, one at a time: the policy's sentences become audio and captions."""

import asyncio
import time
from collections.abc import Callable, Sequence
from uuid import uuid4

from tools.language.sentences import sentences
from tools.spoken import find
from voiceapp.conversation import events
from voiceapp.conversation.audio import seconds
from voiceapp.conversation.history import Item, Message, ToolUse, snapshot
from voiceapp.providers.builtin.dialogue.policy import RulePolicy, Sentence
from voiceapp.providers.builtin.speaking.synthesis import Voice
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for


class Responder:
    def __init__(
        self, policy: RulePolicy, voice: Voice | None, emit: Callable[[events.Event], None]
    ) -> None:
        self.voice = voice
        self.history: Sequence[Item] = ()  # the call's own, which only the turn machine writes
        self.response_id = ""  # of the latest
        self._policy, self._emit = policy, emit
        self._wanted: asyncio.Queue[bool] = asyncio.Queue()  # for each, whether it is resuming
        self._task: asyncio.Task[None] | None = None
        self._heard_an_email = False

    def note_spoken(self, turn: str) -> None:
        """The history cannot tell: a recogniser may write an email address just as it is typed."""
        self._heard_an_email |= bool(find("email", turn, self._policy.setup.language))

    def respond(self, *, resuming: bool = False) -> None:
        """`resuming` follows a turn with no words: only what that interrupted is said."""
        self._wanted.put_nowait(resuming)

    def stop(self) -> None:
        while not self._wanted.empty():
            self._wanted.get_nowait()
        if self._task:
            self._task.cancel()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                resuming = await self._wanted.get()
                self.response_id = uuid4().hex
                self._task = tasks.create_task(self._respond(self.response_id, resuming))
                self._emit(events.ResponseStarted(self.response_id))
                await asyncio.wait([self._task])
                self._emit(events.ResponseFinished(self.response_id, not self._task.cancelled()))

    async def _respond(self, id: str, resuming: bool) -> None:
        history, heard = snapshot(self.history), []
        while resuming and history and isinstance(last := history[-1], Message):
            if last.fixed or not last.interrupted:
                break
            heard += sentences(last.text)
            history.pop()
        if resuming and not _is_owed_an_answer(history):
            return
        language = self._policy.setup.language
        caption, by_rules, due = "", True, time.monotonic()
        async for part in self._policy.reply(history):
            if not isinstance(part, Sentence):
                self._emit(part)
            elif part.text not in heard:
                caption, by_rules = f"{caption} {part.text}".strip(), by_rules and part.by_rules
                self._emit(events.AgentTranscribed(id, id, caption, False, by_rules, aligned=True))
                if self.voice:
                    slowly = self._is_to_be_spelt(part.text, history)
                    async for audio in self.voice.say(part.text, language, due=due, slowly=slowly):
                        due = max(due, time.monotonic()) + seconds(audio)
                        self._emit(events.AudioReceived(id, id, audio))
        if caption:
            self._emit(events.AgentTranscribed(id, id, caption, True, by_rules))

    def _is_to_be_spelt(self, sentence: str, history: Sequence[Item]) -> bool:
        """If the caller asks. An email address that we misheard would sound right unless spelt."""
        turns = [each for each in history if isinstance(each, Message) and each.role == "caller"]
        if turns and phrasebook_for(self._policy.setup.language).has("slowly", turns[-1].text):
            return True
        return "@" in sentence and self._heard_an_email


def _is_owed_an_answer(history: Sequence[Item]) -> bool:
    if any(isinstance(item, ToolUse) and not item.result for item in history):
        return False
    roles = [item.role if isinstance(item, Message) else "tool" for item in history]
    return next((role for role in reversed(roles) if role != "system"), "agent") != "agent"
