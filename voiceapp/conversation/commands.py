"""What is to be done, by the provider, the transport or the session."""

from collections.abc import Sequence
from typing import Literal

from tools.results import Result
from voiceapp.conversation.frozen import Frozen
from voiceapp.conversation.history import Item

# "line" is the socket's word for a fixed phrase.
Speaker = Literal["caller", "agent", "line", "operator", "notice"]
Sound = Literal["answer", "phrase", "hold", "operator"]


class Command(Frozen):
    pass


class ProviderCommand(Command):
    pass


class Replay(ProviderCommand):
    """Take up this conversation, silently. It is the first command on every connection."""

    history: Sequence[Item]  # it goes on growing, so a provider in this process needs no copy


class AddItem(ProviderCommand):
    """A typed turn, a hint, or a phrase or tool call of our own. It starts no response."""

    item: Item


class SubmitOutput(ProviderCommand):
    tool_call_id: str
    result: Result


class RequestResponse(ProviderCommand):
    pass


class CancelResponse(ProviderCommand):
    response_id: str


class Truncate(ProviderCommand):
    """The caller heard only this much of the item. It is never more than the item's audio."""

    item_id: str
    heard_ms: int


class TransportCommand(Command):
    pass


class Play(TransportCommand):
    """Play this after whatever is already waiting."""

    audio: bytes
    sound: Sound = "answer"


class ClearPlayback(TransportCommand):
    pass


class SendMark(TransportCommand):
    """Ask to be told when everything sent so far has been played."""

    name: str


class Caption(TransportCommand):
    key: str  # a later caption with the same key replaces this one
    speaker: Speaker
    text: str
    final: bool = True


class AskToConfirm(TransportCommand):
    """Show a read-back with its yes and no buttons. With no text, take them away."""

    text: str


class ShowState(TransportCommand):
    state: Literal["agent", "queued", "operator"]
    language: str


class ShowError(TransportCommand):
    message: str


class Pong(TransportCommand):
    pass


class OfferToResume(TransportCommand):
    path: str  # of the socket that takes the call up again, once


class HangUp(TransportCommand):
    reason: str


# For the session


class Connect(Command):
    """Drop any connection to the provider and open a new one, or one to the next provider."""

    fall_back: bool = False
    after_s: float = 0.0


class Disconnect(Command):
    pass


class GiveUp(Command):
    """No provider is left: find the caller a person or a callback."""


class StartTool(Command):
    """Run it, and report exactly one `ToolFinished` by its deadline."""

    tool_call_id: str
    name: str
    arguments: str


class RenderClip(Command):
    text: str
    keep: bool = True  # false for words that are not a fixed phrase
    exact: bool = False  # better no clip than one that is nearly right


class RecordWait(Command):
    """How long the caller waited after a turn. A later record for the turn replaces this one."""

    turn: int
    first_audio_ms: int
    answer_ms: int  # holding phrases and lead-ins do not count
    longest_silence_ms: int


class RecordTrouble(Command):
    cause: str


class Transfer(Command):
    pass
