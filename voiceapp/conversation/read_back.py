"""The latest question that a tool wants answered before it changes anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from voiceapp.conversation.history import (
    Heard,
    Item,
    Message,
    ToolUse,
    agent_messages,
    heard_last,
    is_turn,
)


@dataclass(slots=True)
class ReadBack:
    history: Sequence[Item]
    use: ToolUse
    text: str
    question: str  # the end of the text, which will do once the rest has been heard
    said_by_us: Message | None = None  # because the model did not say it word for word

    @property
    def is_open(self) -> bool:
        return not any(map(is_turn, self._since()))

    def is_unsaid(self, asks: Callable[[Heard, str], bool]) -> bool:
        heard = heard_last(self._since())
        return self.is_open and not any(asks(heard, each) for each in (self.text, self.question))

    @property
    def is_dropped(self) -> bool:
        """If unsaid, the engine's rules left it out: the caller had just refused the same one."""
        said = agent_messages(self._since())
        return bool(said) and said[-1].by_rules and not said[-1].interrupted

    def call_again(self) -> ToolUse:
        return ToolUse(f"call_yes_{len(self.history)}", self.use.name, self.use.arguments)

    def _since(self) -> list[Item]:
        return list(takewhile(lambda item: item is not self.use, reversed(self.history)))[::-1]
