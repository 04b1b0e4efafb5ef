"""The mind that needs no language model: it plays the history through the dialogue's rules."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from copy import copy
from itertools import groupby

from tools.spoken import FORMATS
from voiceapp.conversation.events import Event
from voiceapp.conversation.history import Item, Message, ToolUse
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.dialogue.base import Policy
from voiceapp.providers.builtin.dialogue.rules import Dialogue
from voiceapp.providers.builtin.understanding.intents import Understanding

MAX_TURN_CHARS = 2000

Step = Message | list[ToolUse]


class RulePolicy(Policy):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._start: Dialogue | None = None
        # Each step and the dialogue after it, only to save playing them again.
        self._played: list[tuple[Step, Dialogue]] = []
        self._playing = threading.Lock()

    async def warm(self) -> None:
        await self.follow(())

    async def reply(self, history: Sequence[Item]) -> AsyncIterator[str | Event]:
        response = (await self.follow(history)).next
        for part in list(response.parts()) or [response.phrasebook.say("how_can_i_help")]:
            yield part

    def expected_formats(self, history: Sequence[Item]) -> Sequence[str]:
        """As of the last reply, since playing new steps would block."""
        awaited = [each for _, dialogue in self._played[-1:] for each in dialogue.agenda.awaited]
        return [each.format for each in awaited if each.format in FORMATS]

    async def follow(self, history: Sequence[Item]) -> Dialogue:
        """The dialogue as it stands at the end of this history."""
        return await asyncio.to_thread(self._play, list(history))

    def _play(self, history: Sequence[Item]) -> Dialogue:
        with self._playing:
            if not self._start:
                understanding = Understanding(self.setup.tools, self.setup.language)
                self._start = Dialogue(understanding, self.setup.languages)
            dialogue, played = self._start, []
            earlier = iter(self._played)
            for step in _steps(history):
                same_step, after = next(earlier, (None, dialogue))
                if same_step != step:
                    earlier, after = iter(()), _after(dialogue, step)
                played.append((step, dialogue := after))
            self._played = played
            return dialogue


def _steps(history: Sequence[Item]) -> Iterator[Step]:
    """Copies. Tools called together are one step, as are the words of a caller who paused."""
    items = (copy(item) for item in history if isinstance(item, ToolUse) or item.text.strip())
    for role, group in groupby(items, lambda item: getattr(item, "role", None)):
        run = list(group)
        messages = [item for item in run if isinstance(item, Message)]
        if role == "caller":
            text = " ".join(each.text.strip() for each in messages).replace("’", "'")
            yield Message("caller", text[-MAX_TURN_CHARS:])
        elif messages:
            yield from messages
        else:
            yield [item for item in run if isinstance(item, ToolUse)]


def _after(before: Dialogue, step: Step) -> Dialogue:
    dialogue = before.snapshot()
    match step:
        case Message("caller", text):
            dialogue.caller_said(text)
        case Message("agent", text, offer=offer):
            dialogue.agent_said(text, offer)
        case Message(_, text):
            dialogue.hint_given(text)
        case _:
            dialogue.tools_called(step)
    return dialogue
