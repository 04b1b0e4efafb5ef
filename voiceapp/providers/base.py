"""The interface behind which every provider sits."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from tools.definitions.spec import ToolSpec
from tools.language import DEFAULT_LANGUAGE
from tools.results import Json
from voiceapp.conversation.commands import ProviderCommand
from voiceapp.conversation.events import Event


@dataclass(frozen=True)
class Capabilities:
    """How providers differ in what the session and admission must know."""

    paid: bool = False
    hosted_kinds: frozenset[str] = frozenset()  # the kinds of tool that it can run itself
    connection_limit_s: float = float("inf")
    max_calls: float = float("inf")  # at once, in the whole installation
    rewords_results: bool = False  # its model says what tools answered, and nothing checks how


@dataclass(frozen=True)
class Setup:
    """An agent, for one call. A blank model or voice means the provider's default."""

    language: str = DEFAULT_LANGUAGE
    languages: Sequence[str] = (DEFAULT_LANGUAGE,)  # that the caller may ask for
    instructions: str = ""
    model: str = ""
    voice: str = ""
    turn_detection: str = "server_vad"
    silence_ms: int | None = None  # that ends the caller's turn
    key_terms: Sequence[str] = ()
    caller_terms: Sequence[str] = ()  # what this caller in particular may name
    tools: Sequence[ToolSpec] = ()
    hosted_tools: Sequence[Json] = ()
    explains: bool = False  # each turn, if it can, for someone who is trying the agent


class ProviderError(Exception):
    """Its text is for staff, and says what to do. `retry` is false if a retry is pointless."""

    def __init__(self, cause: str, *, retry: bool = True) -> None:
        super().__init__(cause)
        self.retry = retry


class Provider(ABC):
    """One connection. It is used on the event loop, calls `emit` there, and never blocks it."""

    label: ClassVar[str]

    def __init__(self, setup: Setup, emit: Callable[[Event], None]) -> None:
        self.setup = setup
        self.emit = emit

    @classmethod
    @abstractmethod
    def capabilities(cls) -> Capabilities: ...

    @classmethod
    @abstractmethod
    def problem(cls, setup: Setup) -> str:
        """Why this cannot work here (no key, no models) and how to mend it, or "". No network."""

    @classmethod
    @abstractmethod
    def prepare(cls, setup: Setup) -> None:
        """Fetch and load what calls will need, with progress. It blocks: never use it in a call."""

    @classmethod
    async def check_services(cls, setup: Setup) -> str:
        """Try and warm any service that calls can do without. Says what is wrong, or gives ""."""
        return ""

    @classmethod
    @abstractmethod
    def preview(cls, setup: Setup) -> Json:
        """What the provider is sent to set a call up, with its list of tools under `tools`."""

    @classmethod
    @abstractmethod
    def voice_id(cls, setup: Setup) -> str:
        """Names the voice that `render` would use, so that its clips can be cached."""

    @classmethod
    @abstractmethod
    async def render(cls, setup: Setup, text: str, *, exact: bool = False) -> bytes:
        """Say a phrase, away from any call, or raise `ProviderError`.

        Unless it must be `exact`, the nearest that a model will come to it is accepted.
        """

    @abstractmethod
    async def run(self) -> None:
        """Connect, emit `ProviderReady`, and work until cancelled or raise `ProviderError`."""

    @abstractmethod
    def hear(self, audio: bytes) -> None:
        """Take the caller's audio. Like `send`, it is used only after `ProviderReady`."""

    @abstractmethod
    def send(self, command: ProviderCommand) -> None: ...

    def listen_for(self, caller_terms: Sequence[str]) -> None:
        """These take the place of the setup's, which grow as a caller proves who they are."""
        self.setup = replace(self.setup, caller_terms=caller_terms)

    def playing(self, audio: bytes) -> None:  # noqa: B027
        """This was queued for the caller, so its echo may come back."""

    def cleared(self) -> None:  # noqa: B027
        """Nothing is waiting to be played any more."""
