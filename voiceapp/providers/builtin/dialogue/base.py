from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from voiceapp.conversation.events import Event
from voiceapp.conversation.history import Item
from voiceapp.providers.base import Setup


class Sentence(NamedTuple):
    text: str
    by_rules: bool = False


class Policy(ABC):
    """Reads the history and decides. It keeps no state that the history cannot give back."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @abstractmethod
    def reply(self, history: Sequence[Item]) -> AsyncIterator[Sentence | Event]:
        """One response: sentences to say, and events such as `ToolRequested`."""

    def expected_formats(self) -> Sequence[str]:
        """The formats of the spoken values that the agent has just asked for, if any."""
        return ()

    async def warm(self) -> None:  # noqa: B027
        """Get ready while the greeting plays, so that the first reply is as quick as the rest."""

    async def close(self) -> None:  # noqa: B027
        """The call is over."""
