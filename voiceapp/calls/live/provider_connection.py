"""A call's connection to its provider, through every drop, renewal and fallback."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from tools import caller_terms
from tools.registry import ToolContext
from voiceapp.calls.agents.profile import AgentProfile
from voiceapp.calls.entry.capacity import Cause, spent_minutes
from voiceapp.conversation import commands, events
from voiceapp.conversation.audio import BYTES_PER_SECOND
from voiceapp.providers.base import Provider, ProviderError
from voiceapp.runtime.database import DATABASE_DOWN, in_database

logger = logging.getLogger(__name__)

HELD_AUDIO_BYTES = 15 * BYTES_PER_SECOND
MINUTES_SPENT = {
    Cause.MINUTES: "Today's paid minutes are used up. Raise VOICEAPP_PAID_MINUTES_PER_DAY.",
    Cause.ADDRESS_MINUTES: "This caller's address has used up its paid minutes for today. "
    "If many customers share it, raise VOICEAPP_PAID_MINUTES_PER_DAY_PER_IP.",
}


def why_not_pay(address: str) -> str:
    """For staff. Blank while a call from this address may use a paid provider."""
    return MINUTES_SPENT[cause] if (cause := spent_minutes(address)) else ""


class ProviderConnection:
    def __init__(self, handle: Callable[[events.Event], None]) -> None:
        self._handle = handle
        self._provider: Provider | None = None  # once it is ready
        self._attempt: object = None  # what an old one still says is ignored
        self._held: deque[bytes] = deque()
        self._held_bytes = 0
        self._last_played = b""
        self._caller_terms: Sequence[str] = ()
        self._paid_since: float | None = None
        self._paid_s = 0.0

    @property
    def paid_s(self) -> float:
        since = self._paid_since
        return self._paid_s + (0 if since is None else asyncio.get_running_loop().time() - since)

    def stop_paying(self, why: str) -> None:
        if self._paid_since is not None:
            self._handle(events.ProviderLost(why, retry=False))

    def hear(self, audio: bytes) -> None:
        """Pass the caller's audio on or, while we connect, hold the last of it."""
        if self._provider:
            self._provider.hear(audio)
            return
        self._held.append(audio)
        self._held_bytes += len(audio)
        while self._held_bytes > HELD_AUDIO_BYTES:
            self._held_bytes -= len(self._held.popleft())

    def send(self, command: commands.ProviderCommand) -> None:
        if self._provider:
            self._provider.send(command)

    async def update_terms(self, context: ToolContext) -> None:
        """Have this provider, and any later one, listen for what the caller may now name."""
        with suppress(*DATABASE_DOWN):
            terms = await in_database(caller_terms.of, context)
            is_news = set(terms) != set(self._caller_terms)
            self._caller_terms = terms
            if self._provider and is_news:
                self._provider.listen_for(terms)

    def playing(self, audio: bytes) -> None:
        if self._provider:
            self._provider.playing(audio)
        else:
            self._last_played = audio  # the greeting, as a rule

    def cleared(self) -> None:
        self._last_played = b""
        if self._provider:
            self._provider.cleared()

    def drop(self, *, forget_audio: bool = False) -> None:
        """Stop using the provider at once. The session cancels its task."""
        self._provider = self._attempt = None
        self._paid_s, self._paid_since = self.paid_s, None
        if forget_audio:
            self._take_held()

    async def run(self, profile: AgentProfile, address: str) -> None:
        """One connection, until it is cancelled or reports its loss."""
        attempt = self._attempt = object()
        paid = profile.provider.capabilities().paid

        def emit(event: events.Event) -> None:
            if self._attempt is not attempt and not isinstance(event, events.UsageReported):
                return
            if isinstance(event, events.ProviderReady):
                self._begin(provider, paid)
            else:
                self._handle(event)

        try:
            if problem := profile.provider.problem(profile.setup):
                raise ProviderError(problem, retry=False)
            if paid and (why := await in_database(why_not_pay, address)):
                raise ProviderError(why, retry=False)
            provider = profile.provider(profile.setup, emit)
            await provider.run()
            raise ProviderError(f"{profile.provider.label} closed the connection.")
        except ProviderError as error:
            emit(events.ProviderLost(str(error), error.retry))
        except Exception:
            logger.exception("The provider crashed")
            emit(events.ProviderLost(f"{profile.provider.label} crashed. See the server's log."))

    def _begin(self, provider: Provider, paid: bool) -> None:
        self._provider = provider
        self._paid_since = asyncio.get_running_loop().time() if paid else None
        if self._last_played:
            provider.playing(self._last_played)
            self._last_played = b""
        if self._caller_terms:
            provider.listen_for(self._caller_terms)
        # The history must go before any audio.
        self._handle(events.ProviderReady(provider.capabilities().connection_limit_s))
        for audio in self._take_held():
            provider.hear(audio)

    def _take_held(self) -> deque[bytes]:
        held, self._held, self._held_bytes = self._held, deque(), 0
        return held
