"""A scripted caller in this process, for the `call` and `rehearse` commands."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tools.models import ToolRun
from tools.results import Error, Json
from voiceapp.calls.agents import warmup
from voiceapp.calls.agents.profile import profile_for
from voiceapp.calls.entry.admission import admit, claim, token_for
from voiceapp.calls.live.session import Session
from voiceapp.calls.models import Agent, Call
from voiceapp.conversation import commands, events
from voiceapp.conversation.audio import BYTES_PER_SECOND, SAMPLE_RATE, seconds
from voiceapp.runtime.publishing import publish_through
from voiceapp.runtime.worker import start_embedded_worker
from voiceapp.transports.browser import MAX_TYPED_CHARS

FRAME_BYTES = BYTES_PER_SECOND // 50
MAX_TURN_S = 120
UNHEARD_AFTER_S = 3.0  # a recording that starts no turn in this long held no speech

ScriptedTurn = str | bytes


class BadScript(Exception):
    """The call cannot be made as asked. Its text says why."""


@dataclass
class Exchange:
    """One turn and what came of it. Times count from the end of the caller's speech."""

    heard: str = ""
    said: str = ""
    chosen_tool: str | None = None
    tools: list[ToolRun] = field(default_factory=list)
    first_audio_ms: int | None = None
    answer_ms: int | None = None
    longest_silence_ms: int | None = None


@dataclass
class Report:
    call: Call
    turns: list[Exchange]
    audio: bytes  # all that the caller heard


def read_turn(turn: str, folder: Path = Path()) -> ScriptedTurn:
    """Text as it is, or the audio of a WAV file in our format."""
    if not turn.lower().endswith(".wav"):
        if not 0 < len(turn.strip()) <= MAX_TYPED_CHARS:
            raise BadScript(f"A typed turn has 1 to {MAX_TYPED_CHARS} characters.")
        return turn.strip()
    try:
        with (folder / turn).open("rb") as file, soundfile.SoundFile(file) as sound:
            if not 0 < sound.frames <= MAX_TURN_S * sound.samplerate:
                raise BadScript(f"{turn} must hold some audio, and at most {MAX_TURN_S} seconds.")
            samples, rate = sound.read(dtype="float32", always_2d=True), sound.samplerate
    except OSError as error:
        raise BadScript(f"{turn} cannot be read: {error.strerror}.") from None
    except soundfile.LibsndfileError as error:
        raise BadScript(f"{turn} is not a valid WAV file: {error.error_string}") from None
    mono = soxr.resample(np.nan_to_num(samples.mean(axis=1)), rate, SAMPLE_RATE)
    return (np.clip(mono, -1, 1) * 32767).astype("<i2").tobytes()


def make_call(
    agent: Agent,
    turns: Sequence[ScriptedTurn],
    *,
    language: str | None = None,
    email: str | None = None,
    is_rehearsal: bool = False,
    on_exchange: Callable[[Exchange], None] = lambda _: None,
) -> Report:
    """Play a whole call through the real session. It may be `Refused`."""
    language = language or agent.languages[0]
    for name in agent.providers:
        warmup.prepare(profile_for(agent, name, language))
    start_embedded_worker()
    email = (email or "").strip().lower()
    channel = Call.Channel.TERMINAL
    call = admit(agent, channel=channel, language=language, email=email, is_rehearsal=is_rehearsal)
    return asyncio.run(_Caller(on_exchange).call(claim(token_for(call)), turns))


class _Caller:
    def __init__(self, on_exchange: Callable[[Exchange], None]) -> None:
        self._on_exchange = on_exchange
        self._captions: dict[str, commands.Caption] = {}
        self._last_mark = ""
        self._to_say = bytearray()
        self._heard = bytearray()
        self._silent_at = 0.0

    async def call(self, call: Call, turns: Sequence[ScriptedTurn]) -> Report:
        self._loop = asyncio.get_running_loop()
        publish_through(self._loop)
        self._session = await Session.open(call, self._receive)
        self._running = asyncio.create_task(self._session.run())
        self._session.spawn(self._stream())
        await self._until(self._has_finished)
        exchanges = []
        for turn in turns:
            if isinstance(turn, bytes):
                await self._until(lambda: self._loop.time() >= self._silent_at)
            if self._running.done() or not self._session.turn.connection.up:
                break
            exchanges.append(await self._exchange(turn))
            self._on_exchange(exchanges[-1])
        self._session.handle(events.CallerLeft())
        await self._running
        return Report(call, exchanges, bytes(self._heard))

    async def _exchange(self, turn: ScriptedTurn) -> Exchange:
        session, stopwatch = self._session, self._session.turn.output.stopwatch
        self._captions.clear()
        session.timeline.chosen_tool, runs_before = "", len(session.timeline.runs)
        ended_at = began_at = self._loop.time()
        if isinstance(turn, str):
            self._skip_playback()
            session.handle(events.CallerTyped(turn))
        else:
            ended_at += _speech_length_s(turn)
            self._to_say += turn
            await self._until(lambda: not self._to_say)
            unheard_at = self._loop.time() + UNHEARD_AFTER_S
            await self._until(
                lambda: stopwatch.began_at > began_at or self._loop.time() > unheard_at
            )
        await self._until(self._has_finished)
        exchange = Exchange(self._words("caller"), self._words("agent", "line", "notice"))
        exchange.chosen_tool = session.timeline.chosen_tool or None
        exchange.tools = session.timeline.runs[runs_before:]
        if wait := stopwatch.latest if stopwatch.began_at >= began_at else None:
            # The session has only the provider's word for when the caller stopped. We know.
            error_ms = round(1000 * (stopwatch.began_at - ended_at))
            exchange.first_audio_ms = wait.first_audio_ms + error_ms
            exchange.answer_ms = wait.answer_ms + error_ms
            exchange.longest_silence_ms = max(wait.longest_silence_ms, exchange.first_audio_ms)
        return exchange

    def _has_finished(self) -> bool:
        """The agent has sent all that it has to say, or the call has gone to a person."""
        session = self._session
        stranded = session.handover.outage or session.call.state != Call.State.AGENT
        return session.turn.is_listening or bool(stranded and self._words("line"))

    def _skip_playback(self) -> None:
        """One who types has read the captions, and need not sit through the audio."""
        self._session.handle(events.MarkPlayed(self._last_mark))
        self._silent_at = self._loop.time()

    def _receive(self, command: commands.TransportCommand) -> None:
        match command:
            case commands.Caption(key):
                self._captions[key] = command
            case commands.SendMark(name):
                self._last_mark = name
                self._loop.call_at(self._silent_at, self._session.handle, events.MarkPlayed(name))
            case commands.Play(audio):
                gap_s = max(0.0, self._loop.time() - self._silent_at) if self._heard else 0.0
                self._heard += bytes(2 * round(gap_s * SAMPLE_RATE)) + audio
                self._silent_at = max(self._silent_at, self._loop.time()) + seconds(audio)
            case commands.ClearPlayback():
                self._silent_at = self._loop.time()

    def _words(self, *speakers: str) -> str:
        said = (each.text for each in self._captions.values() if each.speaker in speakers)
        return " ".join(filter(None, said))

    async def _stream(self) -> None:
        """A microphone: a frame every 20 ms, of silence when there is nothing to say."""
        due = self._loop.time()
        while True:
            due += FRAME_BYTES / BYTES_PER_SECOND
            await asyncio.sleep(due - self._loop.time())
            self._session.hear(bytes(self._to_say[:FRAME_BYTES]).ljust(FRAME_BYTES, b"\0"))
            del self._to_say[:FRAME_BYTES]

    async def _until(self, condition: Callable[[], bool]) -> None:
        while True:
            await asyncio.sleep(0.01)
            if condition() or self._running.done():
                return


def _speech_length_s(audio: bytes) -> float:
    """Up to the last sound, as a recording may end in silence."""
    level = np.abs(np.frombuffer(audio, "<i2").astype(np.int32))
    return float(np.flatnonzero(level >= 0.03 * level.max())[-1] + 1) / SAMPLE_RATE


def as_json(report: Report, name: str | None = None) -> Json:
    turns = [vars(turn) | {"tools": list(map(_run_as_json, turn.tools))} for turn in report.turns]
    return {"call": str(report.call.id), "name": name, "turns": turns}


def _run_as_json(run: ToolRun) -> Json:
    outcome = {"ok": not isinstance(run.result, Error), "output": run.output, "ms": run.duration_ms}
    return {"name": run.name, "arguments": run.arguments, **outcome}
