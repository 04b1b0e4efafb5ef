"""The agent's next response, while the rules are putting it together."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from tools.language.sentences import sentences
from voiceapp.conversation.events import Event, ToolChosen, ToolRequested
from voiceapp.providers.builtin.dialogue.agenda import PendingRequest
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook


@dataclass
class Response:
    """It has one question at most, and that comes last, so an answer can only be to it."""

    phrasebook: Phrasebook
    statements: tuple[str, ...] = ()
    question: str = ""
    asks: str = ""  # the kind of question: "read_back", "value", or the name of a phrase
    calls: tuple[PendingRequest, ...] = ()
    chosen: str = ""  # the tool that it works towards
    events: tuple[Event, ...] = ()

    def say(self, phrase: str, **values: object) -> None:
        self.state(self.phrasebook.say(phrase, **values))

    def ask(self, phrase: str, **values: object) -> None:
        self.question, self.asks = self.phrasebook.say(phrase, **values), phrase

    def state(self, words: str) -> None:
        if words not in self.statements:
            self.statements += (words,)

    def parts(self) -> Iterator[str | Event]:
        """Events go first, so that a tool does not wait for speech."""
        yield from self.events
        if self.chosen:
            yield ToolChosen(self.chosen)
        for request in self.calls:
            yield tool_requested(request.tool, json.dumps(request.arguments, ensure_ascii=False))
        for words in (*self.statements, self.question):
            yield from sentences(words)


def tool_requested(name: str, arguments: str) -> ToolRequested:
    return ToolRequested(f"call_{uuid.uuid4().hex[:20]}", name, arguments)
