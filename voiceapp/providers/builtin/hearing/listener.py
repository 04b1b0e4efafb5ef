"""The caller's turns: when one starts, when it is over, and its words.

Recognition starts at every short pause, on the guess that it is the last, and the answer to those
words is rehearsed. The words, and how they fit the dialogue, decide how long the silence has to be.

Speech takes the floor by its sound alone, with two exceptions that wait for its words. Over the
agent's voice it may be a nod, and if it is faint it may be someone else's.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from tools import spoken
from voiceapp.conversation.audio import seconds
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin import model_pool
from voiceapp.providers.builtin.hearing import backchannels, clipping, end_of_turn
from voiceapp.providers.builtin.hearing.background import Background
from voiceapp.providers.builtin.hearing.echo import Echo
from voiceapp.providers.builtin.hearing.end_of_turn import Fit
from voiceapp.providers.builtin.hearing.recognition import Reading, recogniser
from voiceapp.providers.builtin.hearing.utterance import Utterance
from voiceapp.providers.builtin.hearing.vad import FRAME_S, Frame, VoiceDetector

T = TypeVar("T")

LEAD_IN_FRAMES = 24  # the detector is late on a soft first word, or misses it
ECHO_FRAMES = 8
HUM_FRAMES = 4
SHORTEST_WORD_S = 0.09
INTERRUPTS_AFTER_S = 0.12
FIRST_GLIMPSE_S, GLIMPSE_EVERY_S = 0.2, 0.09
RECOGNISE_AFTER_S, RECOGNISE_FAINT_AFTER_S = 0.09, 0.28
LATE_AUDIO_S = 0.15  # later than this, the client is taken to have stopped sending
ANSWERS_BEFORE_END_S = 1.0  # this near the end of a question, "yes" is an answer and no nod
NEARLY_OVER_S = 0.5  # with less than this to play, the agent's words may count as heard
GOES_ON_WITHIN_S = 1.0  # a caller who speaks again so soon had not finished
BRIEF_S = 1.0
# A long turn is recognised in parts, so that its end is answered as quickly as a short one's.
PART_S, PART_PAUSE_S, LONGEST_PART_S = 7.0, 0.2, 25.0
LONGEST_TURN_S = 50.0


class TurnHandler(Protocol):
    def expected_formats(self) -> Sequence[str]: ...
    def expected_terms(self) -> Sequence[str]: ...
    def asked_a_question(self) -> bool: ...
    async def rehearse(self, text: str) -> Fit: ...
    def turn_began(self) -> None: ...
    def turn_grew(self, turn: Utterance) -> None: ...
    def turn_ended(self, turn: Utterance, ago_s: float) -> None: ...


class Listener:
    def __init__(self, setup: Setup, echo: Echo, handler: TurnHandler) -> None:
        self._setup, self._echo, self._handler = setup, echo, handler
        self._language, self._recogniser = setup.language, recogniser(setup.language)
        self._detector = VoiceDetector()
        self._inbox: deque[bytes] = deque()
        self._news = asyncio.Event()
        self._next_audio_at = 0.0
        self._recent: list[np.ndarray] = []
        self._background = Background(setup.language)
        self._since_turn_s = GOES_ON_WITHIN_S
        self._least_silence_s = (setup.silence_ms or 0) / 1000
        self._turn: Utterance | None = None
        self._glimpsing: asyncio.Task[None] | None = None
        self._weighing: asyncio.Task[None] | None = None

    @property
    def caller_has_floor(self) -> bool:
        return bool(self._turn and self._turn.has_floor)

    @property
    def is_busy(self) -> bool:
        """It has yet to settle what some of the audio was."""
        return bool(self._inbox or self._turn)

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
                for task in (self._glimpsing, self._weighing):
                    if task and task.done():
                        task.result()  # a model's failure is the provider's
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

    # The sound

    def _take(self, frame: Frame) -> None:
        self._recent = [*self._recent[-LEAD_IN_FRAMES:], frame.samples]
        latest = self._recent[-ECHO_FRAMES:]
        if frame.voiced and not self.caller_has_floor and self._echo.explains(np.hstack(latest)):
            frame, self._recent = frame._replace(voiced=False), latest
        if self._turn and self._turn.gives_way_to(frame):
            self._forget_turn()
            self._turn = self._begin(latest[:-1], has_background=True)
        elif frame.voiced and not self._turn:
            self._turn = self._begin(self._recent[:-1])
        if not (turn := self._turn):
            self._since_turn_s += FRAME_S
        elif turn.is_voice(frame) and turn.length_s < LONGEST_TURN_S:
            self._take_voice(turn, frame)
        else:
            turn.add_quiet(frame)

    def _begin(self, lead_in: list[np.ndarray], *, has_background: bool = False) -> Utterance:
        may_answer_s = ANSWERS_BEFORE_END_S if self._handler.asked_a_question() else 0
        cut_in = self._echo.still_to_play_s > may_answer_s
        usual_db, formats = self._background.callers_db, self._handler.expected_formats()
        return Utterance(lead_in, usual_db, cut_in, formats, has_background)

    def _take_voice(self, turn: Utterance, frame: Frame) -> None:
        part_s = len(turn.frames) * FRAME_S
        if part_s > (PART_S if turn.quiet_s > PART_PAUSE_S else LONGEST_PART_S):
            turn.end_part(turn.guess or self._recognise(turn))
        _cancel(turn.guess, self._weighing)
        turn.guess = turn.ends_after_s = self._weighing = None
        turn.add_voice(frame)
        is_callers = not turn.is_faint and (turn.is_near or turn.voiced_s > BRIEF_S)
        if is_callers and not turn.has_floor and self._sounds_like_a_turn(turn):
            self._give_floor(turn)

    def _sounds_like_a_turn(self, turn: Utterance) -> bool:
        if self._may_be_a_nod(turn):
            return self._interrupts(turn)
        if not self._echo.still_to_play_s:
            return turn.voiced_s > SHORTEST_WORD_S
        if turn.voiced_s < INTERRUPTS_AFTER_S:
            return False
        return turn.voiced_s > BRIEF_S or not backchannels.is_hummed(turn.frames[-HUM_FRAMES:])

    def _may_be_a_nod(self, turn: Utterance) -> bool:
        return turn.cut_in and self._since_turn_s >= GOES_ON_WITHIN_S

    def _interrupts(self, turn: Utterance) -> bool:
        return backchannels.interrupts(turn.opening, turn.opening_s, turn.voiced_s, self._language)

    # The words

    def _review(self, turn: Utterance) -> None:
        late_s = time.monotonic() - self._next_audio_at
        quiet_s = turn.quiet_s + (late_s if late_s > LATE_AUDIO_S else 0)
        in_doubt = turn.is_faint or turn.has_background
        if quiet_s < (RECOGNISE_FAINT_AFTER_S if in_doubt else RECOGNISE_AFTER_S):
            if self._needs_a_glimpse(turn):
                self._glimpsing = self._start(self._glimpse(turn))
        elif not turn.has_floor and turn.voiced_s < INTERRUPTS_AFTER_S:  # a click
            self._forget_turn()
        elif not self._weighing:
            turn.rejoin_if_brief(LONGEST_PART_S)
            turn.guess = self._recognise(turn)
            self._weighing = self._start(self._weigh(turn, [*turn.parts, turn.guess]))
        elif turn.ends_after_s is not None and quiet_s >= turn.ends_after_s:
            self._end(turn, quiet_s)

    def _needs_a_glimpse(self, turn: Utterance) -> bool:
        is_open = self._may_be_a_nod(turn) and not (turn.has_floor or turn.is_faint)
        is_due = turn.voiced_s > max(FIRST_GLIMPSE_S, turn.opening_s + GLIMPSE_EVERY_S)
        return is_open and is_due and (not self._glimpsing or self._glimpsing.done())

    async def _glimpse(self, turn: Utterance) -> None:
        """Read the first words while they are still being said."""
        frames = turn.frames[-round(turn.length_s / FRAME_S) - ECHO_FRAMES :]
        heard_s = turn.voiced_s
        opening = await _on_a_model(partial(self._recogniser.glimpse, np.hstack(frames)))
        # Whisper finds words in a hum, but "no" may have as few high notes as one.
        is_hum = backchannels.is_hummed(frames[ECHO_FRAMES:] or frames)
        is_clear = not is_hum or backchannels.is_objection(opening, self._language)
        turn.opening, turn.opening_s = opening if is_clear else "", heard_s
        if self._interrupts(turn):
            self._give_floor(turn)

    async def _weigh(self, turn: Utterance, parts: list[asyncio.Task[Reading]]) -> None:
        """Settle what was said, and how long a silence makes it a turn."""
        readings = [await asyncio.shield(part) for part in parts]  # they outlast this pause
        text, fit = " ".join(each.text for each in readings).strip(), Fit.NOT_UNDERSTOOD
        if turn.cut_in and self._is_a_nod(turn, text, readings[-1]):
            text = ""
        may_be_a_nod = turn.cut_in and not backchannels.is_objection(text, self._language)
        if text and not (turn.is_faint or may_be_a_nod):
            self._give_floor(turn)
        if text and not spoken.unfinished(text, self._language):
            fit = await self._handler.rehearse(text)
        has_more_to_say = turn.stopped_agent or self._echo.still_to_play_s > NEARLY_OVER_S
        if turn.cut_in and fit is Fit.NOD and has_more_to_say:
            text = ""
        turn.heard, was_asked = text, self._handler.asked_a_question()
        is_other = turn.is_faint and not self._background.is_callers(turn, fit, was_asked=was_asked)
        turn.text = "" if is_other else text
        if turn.text:
            self._give_floor(turn)
            self._handler.turn_grew(turn)
        elif turn.cut_in or turn.parts:  # a nod, or long background talk
            turn.ends_after_s = end_of_turn.DONE_S if turn.has_floor else 0
            return
        # Faint words that mean nothing yet may still be the start of a soft caller's request.
        needed_s = end_of_turn.silence_needed_s(text, self._language, fit, turn.longest_pause_s)
        turn.ends_after_s = max(needed_s, self._least_silence_s)

    def _is_a_nod(self, turn: Utterance, text: str, reading: Reading) -> bool:
        is_murmur = turn.voiced_s < BRIEF_S and len(text.split()) <= 2 and reading.is_doubtful
        if is_murmur and not backchannels.is_objection(turn.opening or text, self._language):
            return True
        # If the agent went on to the end, this would be taken for a yes to all that it said.
        went_on = not turn.stopped_agent and (
            turn.has_floor or self._echo.still_to_play_s < NEARLY_OVER_S
        )
        is_early_yes = went_on and spoken.answer(text, self._language)
        return bool(is_early_yes) or backchannels.is_nod(text, self._language)

    def _recognise(self, turn: Utterance) -> asyncio.Task[Reading]:
        samples, terms = turn.samples, self._handler.expected_terms()
        turn.is_clipped |= clipping.is_clipped(samples)
        job = partial(self._recogniser.transcribe, samples, terms, turn.expected)
        return self._start(_on_a_model(job, within_s=end_of_turn.DONE_S))

    def _start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: self._news.set())
        return task

    # The floor

    def _give_floor(self, turn: Utterance) -> None:
        if not turn.has_floor:
            turn.has_floor = True
            turn.stopped_agent = self._echo.still_to_play_s > NEARLY_OVER_S
            self._handler.turn_began()

    def _end(self, turn: Utterance, quiet_s: float) -> None:
        self._forget_turn()
        del self._recent[:-ECHO_FRAMES]  # or its last word would lead in to the next
        self._background.note(turn)
        if turn.text:
            if turn.cut_in and self._since_turn_s < GOES_ON_WITHIN_S:  # so we had cut them off
                self._least_silence_s = max(self._least_silence_s, self._since_turn_s)
            self._since_turn_s = quiet_s
        if turn.has_floor:
            self._handler.turn_ended(turn, quiet_s)

    def _forget_turn(self) -> None:
        if turn := self._turn:
            _cancel(*turn.parts, turn.guess, self._glimpsing, self._weighing)
        self._turn = self._glimpsing = self._weighing = None


async def _on_a_model(job: Callable[[], T], within_s: float = 0.0) -> T:
    return await model_pool.run(job, due=time.monotonic() + within_s)


def _cancel(*tasks: asyncio.Task[Any] | None) -> None:
    for task in filter(None, tasks):
        task.cancel()
