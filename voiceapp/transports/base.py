"""A transport turns one kind of line's frames into our events, and our commands into its frames."""

from abc import ABC, abstractmethod

from voiceapp.conversation.commands import TransportCommand
from voiceapp.conversation.events import Event

Frame = bytes | str


class BadFrame(Exception):
    """Its text tells the client's author what was wrong."""


class Transport(ABC):
    """One line. It does no I/O."""

    @abstractmethod
    def decode(self, frame: Frame) -> bytes | Event | None:
        """The caller's audio in our format, an event, or nothing of interest."""

    @abstractmethod
    def encode(self, command: TransportCommand) -> Frame | None:
        """The frame that carries a command, or None if this line has no use for it."""
