"""What sets one vendor's realtime service apart from another's."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings

from tools.results import Json
from voiceapp.conversation.audio import SAMPLE_RATE
from voiceapp.conversation.events import UsageReported
from voiceapp.providers.base import Setup
from voiceapp.providers.realtime.faults import Fault

PCM = {"type": "audio/pcm", "rate": SAMPLE_RATE}


class Dialect(ABC):
    """One vendor's protocol details, for one connection. It does no I/O."""

    label: ClassVar[str]
    prefix: ClassVar[str]  # of its settings
    host: ClassVar[str]  # the vendor's own, which always needs a key
    voices: ClassVar[tuple[str, ...]]  # those that we know of, the default first
    hosted_kinds: ClassVar[frozenset[str]]
    default_silence_ms: ClassVar[int] = 0  # that ends a turn, where it is documented
    max_call_id_chars: ClassVar[float] = float("inf")
    silent_after_mcp: ClassVar[bool] = False  # it speaks of the result only when asked
    reads_verbatim: ClassVar[bool] = False  # a fixed phrase does not pass through the model

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.key: str = self.setting("API_KEY").strip()
        self.model = setup.model or self.setting("REALTIME_MODEL")
        self.voice = setup.voice or self.voices[0]

    @classmethod
    def setting(cls, name: str) -> Any:
        return getattr(settings, f"{cls.prefix}_{name}")

    @abstractmethod
    def session(self) -> Json:
        """The settings of `session.update`. Blank turn detection means that nobody will speak."""

    @abstractmethod
    def new_terms(self) -> Json:
        """The settings of a `session.update` that changes only the words to listen for."""

    @abstractmethod
    def read_aloud(self, text: str) -> Json:
        """The event that has a fixed phrase spoken."""

    @abstractmethod
    def usage(self, reported: Json) -> UsageReported:
        """The cost of a response's `usage`, and of whatever else was used since the last."""

    def item_sent(self, item: Json) -> None:  # noqa: B027
        """For a vendor that charges by the item."""

    def searches(self) -> frozenset[str]:
        """The names under which tools that the provider runs appear as function calls."""
        return frozenset()

    @property
    def url(self) -> str:
        """The configured address, which may name a model of its own if the agent names none."""
        address = urlsplit(self.setting("REALTIME_URL").strip())
        query = dict(parse_qsl(address.query))
        if self.setup.model or "model" not in query:
            query["model"] = self.model
        return address._replace(query=urlencode(query)).geturl()

    @property
    def silence_s(self) -> float:
        """How long after the caller's last word the provider calls the turn over."""
        return (self.setup.silence_ms or self.default_silence_ms) / 1000

    def turn_detection(self) -> Json | None:
        if not self.setup.turn_detection:
            return None
        tuning = {"silence_duration_ms": self.setup.silence_ms} if self.setup.silence_ms else {}
        return {"type": "server_vad", **tuning}

    def tools(self) -> list[Json]:
        return [*(tool.declaration() for tool in self.setup.tools), *self.setup.hosted_tools]

    def problem(self) -> str:
        try:
            address = urlsplit(self.url)
        except ValueError:
            address = urlsplit("")
        if address.scheme not in ("ws", "wss") or not address.hostname:
            return (
                f"{self.prefix}_REALTIME_URL must be an address like wss://{self.host}/v1/realtime."
            )
        if address.hostname == self.host and not self.key:
            return f"{self.label} needs a key. Set {self.prefix}_API_KEY."
        if address.hostname == self.host and address.scheme == "ws":
            return f"{self.prefix}_REALTIME_URL would send the key in clear. Begin it with wss://."
        if not (self.key.isascii() and self.key.isprintable()):
            return f"{self.prefix}_API_KEY holds a character that no key has. Copy it again."
        return ""

    def explain(self, fault: Fault) -> str:
        """For staff. A provider may quote what it was sent, so every secret of ours is hidden."""
        secrets = [self.key]
        for tool in self.setup.hosted_tools:
            secrets += [tool.get("authorization", ""), *tool.get("headers", {}).values()]
        bare = [secret.removeprefix("Bearer ") for secret in secrets]
        return fault.explain(self.label, self.prefix, bare)


def count(usage: Any, *path: str) -> int:
    """A token count, or 0 where the provider leaves it out."""
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return usage if isinstance(usage, int) else 0
