"""The conversation as the engine remembers it, which is all that its mind has to go on."""

from copy import copy
from dataclasses import dataclass, field
from uuid import uuid4

from voiceapp.conversation.history import Item, Json, Message, ToolUse

GIST_HEARD_MS = 700  # one who answers this far into a question is taken to have understood it


@dataclass
class Sentence:
    text: str
    starts_ms: float
    ends_ms: float = float("inf")


@dataclass
class Answer:
    """The words of one response, with where each sentence lies in its audio."""

    id: str = field(default_factory=lambda: uuid4().hex)
    message: Message = field(default_factory=lambda: Message("agent", ""))
    sentences: list[Sentence] = field(default_factory=list)
    length_ms: float = 0.0
    heard_ms: float | None = None  # if it was interrupted
    caption: str = ""  # leaving out what an interrupted answer before it had already said

    def add(self, text: str) -> Sentence:
        self.sentences.append(Sentence(text, self.length_ms))
        self.message.text = f"{self.message.text} {text}".strip()
        return self.sentences[-1]

    def cut(self, heard_ms: float) -> None:
        self.heard_ms = heard_ms
        self.message.text = " ".join(
            each.text
            for each in self.sentences
            if heard_ms >= min(each.ends_ms, each.starts_ms + GIST_HEARD_MS)
        )

    @property
    def heard_whole(self) -> list[str]:
        return [each.text for each in self.sentences if each.ends_ms <= (self.heard_ms or 0)]


class Memory:
    def __init__(self) -> None:
        self._items: list[Item] = []
        self._learnt: Item | None = None

    @property
    def history(self) -> list[Item]:
        return [item for item in self._items if isinstance(item, ToolUse) or item.text]

    @property
    def last(self) -> Item | None:
        """Leaving aside hints from staff."""
        said = (item for item in reversed(self.history) if getattr(item, "role", "") != "system")
        return next(said, None)

    @property
    def last_fixed_phrase(self) -> str:
        """The last thing said, if the session said it for us, as it does the greeting."""
        match self.last:
            case Message("agent", text) if self.last is self._learnt:
                return text
        return ""

    @property
    def is_owed_an_answer(self) -> bool:
        if any(isinstance(item, ToolUse) and item.output is None for item in self._items):
            return False
        return self.last is not None and getattr(self.last, "role", "") != "agent"

    def learn(self, *items: Item) -> None:
        """Take in what happened outside the engine."""
        for item in items:
            self._learnt = copy(item)
            self.add(self._learnt)

    def add(self, item: Item) -> None:
        self._items.append(item)

    def add_output(self, tool_call_id: str, output: Json) -> None:
        """It is news, so it goes after whatever was said while the tool ran."""
        for index, item in enumerate(self._items):
            if isinstance(item, ToolUse) and item.tool_call_id == tool_call_id:
                item.output = output
                self.add(self._items.pop(index))
                return
