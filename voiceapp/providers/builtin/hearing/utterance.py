"""A stretch of speech as it comes in: its sound, its pauses, and whether it is the caller's.

The caller is the voice nearest the microphone. Speech that is far fainter than theirs is likely to
be someone else's: before they speak it is left out, and after they stop it counts as silence.
"""

import asyncio
from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import uuid4

import numpy as np

from voiceapp.providers.builtin.hearing.recognition import Reading
from voiceapp.providers.builtin.hearing.vad import FRAME_S, Frame

FAINTER_DB = 10  # the vowels of background talk are this far under the caller's
NEAR_DB = 4  # and not even its stressed syllables come this near to them
FADED_DB = 32  # the detector goes on reporting a voice while the last word dies away
LONGEST_SOFT_S = 0.55  # nobody speaks for longer without a stressed syllable
SOFT_ENDING_FRAMES = 9
KEPT_SILENCE_S = 0.5
BRIEF_PART_S = 1.2


@dataclass
class Utterance:
    frames: list[np.ndarray]  # of the part that is being spoken
    usual_db: float  # the caller's level before this
    cut_in: bool  # it began over the agent's words, and not as the answer to a question
    expected: Sequence[str]
    has_background: bool = False
    id: str = field(default_factory=lambda: uuid4().hex)
    # The sound
    length_s: float = 0.0
    voiced_s: float = 0.0
    quiet_s: float = 0.0
    longest_pause_s: float = 0.0
    is_clipped: bool = False
    # The words
    opening: str = ""  # the first few
    opening_s: float = 0.0  # how much speech they were read from
    parts: list[asyncio.Task[Reading]] = field(default_factory=list)  # those of earlier parts
    guess: asyncio.Task[Reading] | None = None  # those of this part, if the pause is its end
    heard: str = ""  # all of them, whoever said them
    text: str = ""  # the same, if they are a turn of the caller's
    # What follows from them
    has_floor: bool = False
    stopped_agent: bool = False
    ends_after_s: float | None = None  # of silence

    _levels: list[float] = field(default_factory=list)  # of the voiced frames, in order of size
    _last_part: list[np.ndarray] = field(default_factory=list)
    _soft_s: float = 0.0  # voice since the last loud frame
    _loud_until_s: float = 0.0
    _loud_frames: int = 0  # how many of `frames` there were then

    @property
    def samples(self) -> np.ndarray:
        """Of this part, without any talk that follows the caller's."""
        end = self._loud_frames + SOFT_ENDING_FRAMES if self.has_background else None
        return np.concatenate(self.frames[:end])

    @property
    def level_db(self) -> float:
        """Of its vowels."""
        return self._levels[int(0.8 * len(self._levels))] if self._levels else self.usual_db

    @property
    def is_near(self) -> bool:
        """It is surely the caller's, however little of it has come."""
        return min(self._levels[-2:], default=0) > self.usual_db - NEAR_DB

    @property
    def is_far(self) -> bool:
        return self.level_db < self.usual_db - FAINTER_DB

    @property
    def is_faint(self) -> bool:
        """And so it has yet to count as the caller's."""
        return self.is_far and not self.has_floor

    def gives_way_to(self, frame: Frame) -> bool:
        """Whether this was background talk, and the frame is the caller's first."""
        is_loud = frame.level_db > max(self.usual_db - NEAR_DB, self.level_db + FAINTER_DB / 2)
        return self.is_faint and self.voiced_s > LONGEST_SOFT_S and frame.voiced and is_loud

    def is_voice(self, frame: Frame) -> bool:
        """Whether the frame is more of the same speaker's words."""
        below_db = FAINTER_DB if self.has_background else FADED_DB
        return frame.voiced and (not self._levels or frame.level_db > self.level_db - below_db)

    def end_part(self, words: asyncio.Task[Reading]) -> None:
        self.parts.append(words)
        self._last_part = self.frames
        self.frames, self.guess, self._loud_frames = [], None, 0

    def rejoin_if_brief(self, longest_s: float) -> None:
        """Heard alone, the last digit of a long number may be taken for a noise."""
        frames = self._last_part + self.frames
        is_brief = len(self.frames) * FRAME_S < BRIEF_PART_S
        if self._last_part and is_brief and len(frames) * FRAME_S < longest_s:
            self.parts.pop().cancel()
            self._loud_frames += len(self._last_part)
            self.frames, self._last_part = frames, []

    def add_voice(self, frame: Frame) -> None:
        self.frames.append(frame.samples)
        self.length_s += FRAME_S
        self.voiced_s += FRAME_S
        self.longest_pause_s, self.quiet_s = max(self.longest_pause_s, self.quiet_s), 0.0
        if self.is_faint or frame.level_db > self.level_db - FAINTER_DB:
            self._soft_s, self._loud_until_s = 0.0, self.length_s
            self._loud_frames = len(self.frames)
        else:
            self._soft_s += FRAME_S
        insort(self._levels, frame.level_db)
        if self._soft_s > LONGEST_SOFT_S:
            self._drop_background()

    def add_quiet(self, frame: Frame) -> None:
        self.length_s += FRAME_S
        self.quiet_s += FRAME_S
        if self.quiet_s < KEPT_SILENCE_S:
            self.frames.append(frame.samples)

    def _drop_background(self) -> None:
        """The caller stopped at the last loud frame, and the voice since then is another's."""
        self.has_background, self._soft_s = True, 0.0
        self.quiet_s = self.length_s - self._loud_until_s
