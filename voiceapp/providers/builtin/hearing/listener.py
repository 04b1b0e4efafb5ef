"""The caller's turns: when one starts, when it is over, and its words.

Recognition starts at every short pause, on the guess that it is the last. By the time the silence
is long enough to mean anything the words are known, and they decide how long it has to be.

Over the agent's voice the bar is higher: its own echo counts as silence, and a hum takes the floor
only if it turns out to hold words.
"""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol
from uuid import uuid4

import numpy as np

from voiceapp.conversation.audio import seconds
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin import model_pool
from voiceapp.providers.builtin.hearing import end_of_turn
from voiceapp.providers.builtin.hearing.echo import Echo
from voiceapp.providers.builtin.hearing.recognition import Reading, recogniser
from voiceapp.providers.builtin.hearing.vad import FRAME_S, Frame, VoiceDetector

LEAD_IN_FRAMES = 24  # the detector is late on a soft first word, or misses it
ECHO_FRAMES = 8
SHORTEST_WORD_S = 0.09
INTERRUPTS_AFTER_S = 0.12
LONGEST_HUM_S, HUM_FRAMES = 1.0, 4
RECOGNISE_AFTER_S = 0.09
KEPT_SILENCE_S = 0.5
LATE_AUDIO_S = 0.15  # later than this, the client is taken to have stopped sending
NODS_BEFORE_END_S = 1.0  # nearer the end of the agent's words, "yes" is an answer
# A long turn is recognised in parts, so that its end is answered as quickly as a short one's.
PART_S, PART_PAUSE_S, LONGEST_PART_S = 7.0, 0.2, 25.0
LONGEST_TURN_S = 50.0


@dataclass
class Utterance:
    frames: list[np.ndarray]  # of the part that is being spoken
    cut_in: bool  # the agent was well short of finishing
    expected: Sequence[str]
    id: str = field(default_factory=lambda: uuid4().hex)
    parts: list[asyncio.Task[Reading]] = field(default_factory=list)  # the words of earlier parts
    guess: asyncio.Task[Reading] | None = None  # the words of this part, if the pause is its end
    has_floor: bool = False
    length_s: float = 0.0
    voiced_s: float = 0.0
    quiet_s: float = 0.0
    longest_pause_s: float = 0.0
    text: str = ""
    ends_after_s: float | None = None  # of silence; known once the words are


class TurnHandler(Protocol):
    def expected_formats(self) -> Sequence[str]: ...
    def expected_terms(self) -> Sequence[str]: ...
    def turn_began(self) -> None: ...
    def turn_grew(self, turn: Utterance) -> None: ...
    def turn_ended(self, turn: Utterance, ago_s: float) -> None: ...


class Listener:
    def __init__(self, setup: Setup, echo: Echo, handler: TurnHandler) -> None:
        self._setup, self._echo, self._handler = setup, echo, handler
        self._recogniser = recogniser(setup.language)
        self._detector = VoiceDetector()
        self._inbox: deque[bytes] = deque()
        self._news = asyncio.Event()
        self._next_audio_at = 0.0
        self._recent: list[np.ndarray] = []
        self._turn: Utterance | None = None

    @property
    def caller_has_floor(self) -> bool:
        return bool(self._turn and self._turn.has_floor)

    def hear(self, audio: bytes) -> None:
        self._inbox.append(audio)
        self._next_audio_at = time.monotonic() + seconds(audio)
        self._news.set()

    async def run(self) -> None:
        try:
            while True:
                await self._wait()
                while self._inbox:
                    for frame in self._detector.frames(self._inbox.popleft()):
                        self._take(frame)
                if self._turn:
                    self._review(self._turn)
        finally:
            self._forget_turn()

    async def _wait(self) -> None:
        """For audio or words. In a turn time alone is news too, as the audio may have stopped."""
        with suppress(TimeoutError):
            async with asyncio.timeout(FRAME_S if self._turn else None):
                await self._news.wait()
        self._news.clear()

    def _take(self, frame: Frame) -> None:
        self._recent = [*self._recent[-LEAD_IN_FRAMES:], frame.samples]
        voiced, latest = frame.voiced, self._recent[-ECHO_FRAMES:]
        if voiced and not self.caller_has_floor and self._echo.explains(np.concatenate(latest)):
            voiced, self._recent = False, latest
        if voiced and not self._turn:
            lead_in, expected = self._recent[:-1], self._handler.expected_formats()
            self._turn = Utterance(
                lead_in, self._echo.still_to_play_s > NODS_BEFORE_END_S, expected
            )
        if not (turn := self._turn):
            return
        turn.length_s += FRAME_S
        if voiced and turn.length_s < LONGEST_TURN_S:
            self._take_voice(turn, frame)
        else:
            turn.quiet_s += FRAME_S
            if turn.quiet_s < KEPT_SILENCE_S:
                turn.frames.append(frame.samples)

    def _take_voice(self, turn: Utterance, frame: Frame) -> None:
        part_s = len(turn.frames) * FRAME_S
        if part_s > (PART_S if turn.quiet_s > PART_PAUSE_S else LONGEST_PART_S):
            turn.parts.append(turn.guess or self._recognise(turn))
            turn.frames = []
        elif turn.guess:
            turn.guess.cancel()
        turn.frames.append(frame.samples)
        turn.longest_pause_s = max(turn.longest_pause_s, turn.quiet_s)
        turn.guess, turn.ends_after_s, turn.quiet_s = None, None, 0.0
        turn.voiced_s += FRAME_S
        if not turn.has_floor and self._sounds_like_speech(turn):
            self._give_floor(turn)

    def _sounds_like_speech(self, turn: Utterance) -> bool:
        if not self._echo.still_to_play_s:
            return turn.voiced_s > SHORTEST_WORD_S
        if turn.voiced_s < INTERRUPTS_AFTER_S:
            return False
        return turn.voiced_s > LONGEST_HUM_S or not end_of_turn.is_hummed(turn.frames[-HUM_FRAMES:])

    def _review(self, turn: Utterance) -> None:
        late_s = time.monotonic() - self._next_audio_at
        quiet_s = turn.quiet_s + (late_s if late_s > LATE_AUDIO_S else 0)
        if quiet_s < RECOGNISE_AFTER_S:
            return
        if not turn.has_floor and turn.voiced_s < INTERRUPTS_AFTER_S:  # a click
            self._forget_turn()
            return
        turn.guess = turn.guess or self._recognise(turn)
        parts = [*turn.parts, turn.guess]
        if turn.ends_after_s is None and all(part.done() for part in parts):
            self._read(turn, [part.result() for part in parts])
        if turn.ends_after_s is not None and quiet_s >= turn.ends_after_s:
            self._forget_turn()
            del self._recent[:-ECHO_FRAMES]  # or its last word would lead in to the next
            if turn.has_floor:
                self._handler.turn_ended(turn, quiet_s)

    def _read(self, turn: Utterance, readings: list[Reading]) -> None:
        language, text = self._setup.language, " ".join(each.text for each in readings).strip()
        is_brief = turn.voiced_s < LONGEST_HUM_S and len(text.split()) <= 2
        is_murmur = is_brief and readings[-1].is_doubtful
        if turn.cut_in and (is_murmur or end_of_turn.is_nod(text, language)):
            text = ""
        turn.text = text
        needed_s = end_of_turn.silence_needed_s(text, language, turn.expected, turn.longest_pause_s)
        turn.ends_after_s = max(needed_s, (self._setup.silence_ms or 0) / 1000)
        if text:
            self._give_floor(turn)
            self._handler.turn_grew(turn)

    def _recognise(self, turn: Utterance) -> asyncio.Task[Reading]:
        samples, terms = np.concatenate(turn.frames), self._handler.expected_terms()
        job = partial(self._recogniser.transcribe, samples, terms, turn.expected)
        task = asyncio.create_task(model_pool.run(job, due=time.monotonic() + end_of_turn.DONE_S))
        task.add_done_callback(lambda _: self._news.set())
        return task

    def _give_floor(self, turn: Utterance) -> None:
        if not turn.has_floor:
            turn.has_floor = True
            self._handler.turn_began()

    def _forget_turn(self) -> None:
        turn, self._turn = self._turn, None
        for task in filter(None, (*turn.parts, turn.guess) if turn else ()):
            task.cancel()
