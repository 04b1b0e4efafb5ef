"""The realtime client. It translates, and leaves every rule of the turn to the turn machine."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import ClassVar

import orjson
from pybase64 import b64encode

from tools.results import Json
from tools.spoken import verbatim
from voiceapp.conversation import events
from voiceapp.conversation.commands import ProviderCommand
from voiceapp.providers.base import Capabilities, Provider, ProviderError, Setup
from voiceapp.providers.realtime.clip_connections import clip_connection
from voiceapp.providers.realtime.dialect import Dialect
from voiceapp.providers.realtime.faults import Fault
from voiceapp.providers.realtime.ledger import Ledger
from voiceapp.providers.realtime.reader import Reader
from voiceapp.providers.realtime.websocket import ProviderSocket, tls_context
from voiceapp.providers.realtime.writer import Writer

logger = logging.getLogger(__name__)

READY_TIMEOUT_S = 8
RENDER_TIMEOUT_S = 30
MAX_ATTEMPTS = 3  # at having the model say a fixed phrase word for word
MIN_SIMILARITY = 0.9  # of what it said to the phrase, leaving room for another spelling
UNREADABLE = (AttributeError, LookupError, TypeError, ValueError)  # from an event of an odd shape


class RealtimeProvider(Provider):
    dialect_class: ClassVar[type[Dialect]]

    def __init__(self, setup: Setup, emit: Callable[[events.Event], None]) -> None:
        super().__init__(setup, emit)
        self._dialect = self.dialect_class(setup)
        ledger = Ledger()
        self._reader = Reader(self._dialect, ledger)
        self._writer = Writer(self._dialect, ledger)
        update = {"type": "session.update", "session": self._dialect.session()}
        self._socket = ProviderSocket(orjson.dumps(update), self._receive)
        self._noted_unreadable = False

    @classmethod
    def capabilities(cls) -> Capabilities:
        return Capabilities(
            paid=True,
            hosted_kinds=cls.dialect_class.hosted_kinds,
            connection_limit_s=60 * cls.dialect_class.setting("CONNECTION_MINUTES"),
            max_calls=cls.dialect_class.setting("MAX_CALLS"),
            rewords_results=True,
        )

    @classmethod
    def problem(cls, setup: Setup) -> str:
        return cls.dialect_class(setup).problem()

    @classmethod
    def prepare(cls, setup: Setup) -> None:
        tls_context()

    @classmethod
    def preview(cls, setup: Setup) -> Json:
        return cls.dialect_class(setup).session()

    @classmethod
    def voice_id(cls, setup: Setup) -> str:
        dialect = cls.dialect_class(setup)
        return f"{dialect.url} {dialect.voice}"

    @classmethod
    async def render(cls, setup: Setup, text: str, *, exact: bool = False) -> bytes:
        attempts = []
        for _ in range(MAX_ATTEMPTS):
            async with clip_connection(cls.label, cls.capabilities().max_calls):
                audio, said = await cls._record(setup, text)
            ratio = SequenceMatcher(None, _letters(said or text), _letters(text), False).ratio()
            is_right = (
                verbatim.is_same(said, text, setup.language) if exact else ratio >= MIN_SIMILARITY
            )
            if is_right or cls.dialect_class.reads_verbatim:
                return audio
            attempts.append((ratio, audio))
        if exact:
            raise ProviderError(f"{cls.label} would not say a question word for word.")
        logger.warning(
            "%s would not say a fixed phrase word for word; kept its best try", cls.label
        )
        return max(attempts)[1]

    @classmethod
    async def _record(cls, setup: Setup, text: str) -> tuple[bytes, str]:
        """The audio and transcript of a phrase, spoken on a connection with no prompt or tools."""
        audio = bytearray()
        said: dict[str, str] = {}

        def on_event(event: events.Event) -> None:
            match event:
                case events.ProviderReady():
                    client._write(client._dialect.read_aloud(text))
                case events.AudioReceived():
                    audio.extend(event.audio)
                case events.AgentTranscribed():
                    said[event.item_id] = event.text
                case events.TroubleNoted():
                    raise ProviderError(event.text)
                case events.ResponseFinished(completed=True) if audio:
                    client._socket.end()
                case events.ResponseFinished():
                    raise ProviderError(f"{cls.label} did not finish saying a fixed phrase.")

        bare = Setup(setup.language, model=setup.model, voice=setup.voice, turn_detection="")
        client = cls(bare, on_event)
        with suppress(TimeoutError):
            await asyncio.wait_for(client.run(), RENDER_TIMEOUT_S)
            return bytes(audio), " ".join(said.values())
        raise ProviderError(
            f"{cls.label} did not say a fixed phrase in {RENDER_TIMEOUT_S} seconds."
        )

    async def run(self) -> None:
        if problem := self._dialect.problem():
            raise ProviderError(problem, retry=False)
        deadline = asyncio.get_running_loop().call_later(READY_TIMEOUT_S, self._end_unless_ready)
        try:
            await self._socket.run(self._dialect.url, self._dialect.key)
        except Fault as fault:
            raise ProviderError(self._dialect.explain(fault), retry=fault.retry) from None
        finally:
            deadline.cancel()
            if self._reader.ready and (last := self._dialect.usage({})).cost:
                self.emit(last)

    def hear(self, audio: bytes) -> None:
        self._socket.send(b'{"type":"input_audio_buffer.append","audio":"%b"}' % b64encode(audio))

    def send(self, command: ProviderCommand) -> None:
        for event in self._writer.write(command):
            self._write(event)

    def listen_for(self, caller_terms: Sequence[str]) -> None:
        super().listen_for(caller_terms)
        self._dialect.setup = self.setup
        self._write({"type": "session.update", "session": self._dialect.new_terms()})

    def _write(self, event: Json) -> None:
        self._socket.send(orjson.dumps(event))

    def _receive(self, message: memoryview) -> None:
        happened: list[events.Event] = []
        try:
            happened.extend(self._reader.read(orjson.loads(message)))
        except UNREADABLE as error:
            # The call goes on, and staff are told only once.
            if not self._noted_unreadable:
                note = f"{self.label} sent an unreadable event ({type(error).__name__})."
                happened.append(events.TroubleNoted(note))
            self._noted_unreadable = True
        finally:
            for event in happened:
                self.emit(event)

    def _end_unless_ready(self) -> None:
        if not self._reader.ready:
            detail = f"it had not accepted the agent's settings after {READY_TIMEOUT_S} seconds"
            self._socket.end(Fault("unreachable", detail))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
