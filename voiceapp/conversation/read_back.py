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
    before_last_turn,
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
    _repeated_after: Message | None = None  # the turn that was answered by asking it again

    @property
    def is_open(self) -> bool:
        return not any(map(is_turn, self._since()))

    def is_unsaid(self, asks: Callable[[Heard, str], bool]) -> bool:
        return self.is_open and not self._repeated_after and not self._was_said_last(asks)

    def reopen_if_repeated(self, asks: Callable[[Heard, str], bool]) -> None:
        uses = (item for item in self._since() if isinstance(item, ToolUse))
        is_settled = any(use.name == self.use.name for use in uses)
        if not (self.is_open or is_settled) and self._was_said_last(asks):
            _, self._repeated_after = before_last_turn(self.history)

    @property
    def is_dropped(self) -> bool:
        """If unsaid, the engine's rules left it out: the caller had just refused the same one."""
        said = agent_messages(self._since())
        return bool(said) and said[-1].by_rules and not said[-1].interrupted

    def call_again(self) -> ToolUse:
        return ToolUse(f"call_yes_{len(self.history)}", self.use.name, self.use.arguments)

    def _was_said_last(self, asks: Callable[[Heard, str], bool]) -> bool:
        heard = heard_last(self._since())
        return any(asks(heard, each) for each in (self.text, self.question))

    def _since(self) -> list[Item]:
        start = self._repeated_after or self.use
        return list(takewhile(lambda item: item is not start, reversed(self.history)))[::-1]
