"""A transport decodes one protocol's frames into our events, and encodes our commands."""

from abc import ABC, abstractmethod

from voiceapp.conversation.commands import TransportCommand
from voiceapp.conversation.events import Event
from voiceapp.runtime.sockets import Frame


class BadFrame(Exception):
    """Its text tells the client's author what was wrong."""


class Transport(ABC):
    """One for each socket. It does no I/O."""

    @abstractmethod
    def decode(self, frame: Frame) -> bytes | Event | None:
        """The caller's audio in our format, an event, or nothing of interest."""

    @abstractmethod
    def encode(self, command: TransportCommand) -> Frame | None:
        """The frame that carries a command, or None if this protocol has no use for it."""
