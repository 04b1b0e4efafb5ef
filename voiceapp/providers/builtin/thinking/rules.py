"""The mind that needs no language model: it plays the history through the dialogue's rules."""

import asyncio
import json
import threading
import uuid
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass

from tools.spoken import FORMATS
from voiceapp.conversation.events import Event, ToolRequested
from voiceapp.conversation.history import Item, Json, Message, ToolUse
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.thinking.base import Mind
from voiceapp.providers.builtin.thinking.dialogue import Dialogue
from voiceapp.providers.builtin.thinking.understanding import Understanding
from voiceapp.providers.builtin.thinking.wording import sentences, wording_for

MAX_TURN_CHARS = 2000


@dataclass(frozen=True)
class _Played:
    item: Item
    after: Dialogue


class RuleMind(Mind):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._start: Dialogue | None = None
        # Only to save playing the same items again.
        self._played: list[_Played] = []
        self._playing = threading.Lock()

    async def warm(self) -> None:
        await self.follow(())

    async def reply(self, history: Sequence[Item]) -> AsyncIterator[str | Event]:
        for part in self.response(await self.follow(history)):
            yield part

    def expected_formats(self, history: Sequence[Item]) -> Sequence[str]:
        awaited = [each for played in self._played[-1:] for each in played.after.agenda.awaited]
        return [each.format for each in awaited if each.format in FORMATS]

    async def follow(self, history: Sequence[Item]) -> Dialogue:
        """The dialogue as it stands at the end of this history."""
        return await asyncio.to_thread(self._play, list(_turns(history)))

    def response(self, dialogue: Dialogue) -> Iterator[str | Event]:
        yield from dialogue.events
        for task in dialogue.calls:
            yield tool_requested(task.tool, json.dumps(task.arguments, ensure_ascii=False))
        words = "\n".join([*dialogue.statements, dialogue.question])
        if not (words.strip() or dialogue.calls or dialogue.events):
            words = wording_for(self.setup.language).say("how_can_i_help")
        yield from sentences(words)

    def _play(self, items: list[Item]) -> Dialogue:
        with self._playing:
            if not self._start:
                understanding = Understanding(self.setup.tools, self.setup.language)
                self._start = Dialogue(understanding, self.setup.languages)
            dialogue, played = self._start, []
            same, busy = True, False
            for index, item in enumerate(items):
                same = same and index < len(self._played) and self._played[index].item == item
                dialogue = self._played[index].after if same else _after(dialogue, item, busy)
                busy = busy or (isinstance(item, ToolUse) and item.output is None)
                played.append(_Played(item, dialogue))
            self._played = played
            return dialogue


def tool_requested(name: str, arguments: str) -> ToolRequested:
    return ToolRequested(f"call_{uuid.uuid4().hex[:20]}", name, arguments)


def _turns(history: Sequence[Item]) -> Iterator[Item]:
    """A copy of the history in which a caller who paused and went on has one turn."""
    turn: list[str] = []
    for item in (*history, None):
        if isinstance(item, Message) and not item.text.strip():
            continue
        if isinstance(item, Message) and item.role == "caller":
            turn.append(item.text.strip().replace("’", "'"))
            continue
        if turn:
            yield Message("caller", " ".join(turn)[-MAX_TURN_CHARS:])
            turn = []
        if item:
            yield copy(item)


def _after(before: Dialogue, item: Item, busy: bool) -> Dialogue:
    dialogue = before.snapshot()
    match item:
        case Message(role="caller"):
            dialogue.caller_said(item.text, busy=busy)
        case Message(role="agent"):
            dialogue.agent_said(item.text, item.offer)
        case Message():
            dialogue.hint_given(item.text)
        case ToolUse(output=dict(output)):
            dialogue.tool_answered(item.name, arguments_of(item), output)
        case _:
            dialogue.tool_started()
    return dialogue


def arguments_of(use: ToolUse) -> Json:
    """A model that had the call before us may have written anything."""
    with suppress(ValueError):
        if isinstance(arguments := json.loads(use.arguments), dict):
            return arguments
    return {}
