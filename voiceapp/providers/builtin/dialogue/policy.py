"""The policy that needs no language model: it plays the history through the dialogue's rules."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from tools.spoken import FORMATS
from voiceapp.conversation.events import Event
from voiceapp.conversation.history import Item, Message, ToolUse, snapshot
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.dialogue.rules import Dialogue
from voiceapp.providers.builtin.understanding.intents import Understanding

MAX_TURN_CHARS = 2000

Step = Message | list[ToolUse]


class Sentence(NamedTuple):
    text: str
    by_rules: bool = False


class RulePolicy:
    """Reads the history and decides. It keeps no state that the history cannot give back."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._start: Dialogue | None = None
        # Each step and the dialogue after it, only to save playing them again.
        self._played: list[tuple[Step, Dialogue]] = []
        self._playing = threading.Lock()

    async def warm(self) -> None:
        """Train while the greeting plays, so that the first reply is as quick as the rest."""
        await self.follow(())

    async def close(self) -> None:
        """The call is over."""

    async def reply(self, history: Sequence[Item]) -> AsyncIterator[Sentence | Event]:
        response = (await self.follow(history)).next
        for part in list(response.parts()) or [response.phrasebook.say("how_can_i_help")]:
            yield Sentence(part, by_rules=True) if isinstance(part, str) else part

    def expected_formats(self) -> Sequence[str]:
        """Of the values just asked for, as of the last reply: playing new steps would block."""
        awaited = [each for _, dialogue in self._played[-1:] for each in dialogue.agenda.awaited]
        return [each.format for each in awaited if each.format in FORMATS]

    async def follow(self, history: Sequence[Item]) -> Dialogue:
        """The dialogue as it stands at the end of this history."""
        return await asyncio.to_thread(self._play, snapshot(history))

    def _meeting(self, step: Step, dialogue: Dialogue) -> Dialogue:
        """The dialogue to which a step is applied."""
        return dialogue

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
                    earlier, after = iter(()), _after(self._meeting(step, dialogue), step)
                played.append((step, dialogue := after))
            self._played = played
            return dialogue


def _steps(history: Sequence[Item]) -> Iterator[Step]:
    """Tools called together are one step, as is a turn or an answer said in two parts."""
    for role, group in groupby(history, lambda item: getattr(item, "role", None)):
        run = list(group)
        messages = [item for item in run if isinstance(item, Message)]
        if role == "caller":
            text = " ".join(each.text.strip() for each in messages).replace("’", "'")
            yield Message("caller", text[-MAX_TURN_CHARS:], answers=messages[-1].answers)
        elif messages:
            yield from (a for a, b in pairwise(messages) if not _goes_on(a, b))
            yield messages[-1]
        else:
            yield [item for item in run if isinstance(item, ToolUse)]


def _goes_on(first: Message, second: Message) -> bool:
    return first.interrupted and first.by_rules and second.by_rules


def _after(before: Dialogue, step: Step) -> Dialogue:
    dialogue = before.snapshot()
    match step:
        case Message("caller", text, answers=read_back):
            dialogue.caller_said(text, on_button=bool(read_back))
        case Message("agent"):
            dialogue.agent_said(step)
        case Message(_, text):
            dialogue.hint_given(text)
        case _:
            dialogue.tools_called(step)
    return dialogue
