"""The fixed phrases of a call, in one language and one voice."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from voiceapp.conversation.history import Heard


@dataclass(frozen=True)
class Holding:
    """What is said while a tool runs."""

    start: str
    later: Sequence[str]
    slow: bool = False

    def phrase(self, said: int) -> str:
        return self.later[(said - 1) % len(self.later)] if said else self.start


@dataclass(frozen=True)
class Script:
    holding: Holding
    hold_sound: bytes
    still_there: str
    idle_goodbye: str
    time_is_up: str
    say_again: str
    stuck: str
    yes: str
    no: str
    asks: Callable[[Heard, str], bool]  # whether these words put a question, word for word
    holding_by_tool: Mapping[str, Holding] = field(default_factory=dict)
    clips: Mapping[str, bytes] = field(default_factory=dict)  # by text: those already rendered
