"""What the caller is hearing, so that it is not taken for their voice when it comes back."""

import time
from collections import deque

import numpy as np
import soxr

from voiceapp.conversation.audio import SAMPLE_RATE, seconds
from voiceapp.providers.builtin.pcm import HEARING_RATE, to_samples

LOOK_BACK_S = 1.25  # the network both ways, the player's buffer, and the samples compared
LOOK_AHEAD_S = 0.25  # we may be told of the greeting a little after it began
TAIL_S = 0.8  # an echo may still be on its way this long after the last sound
# Another voice is under 0.3 alike by chance; an echo is over 0.4 even in a bare room.
ALIKE = 0.35
REMEMBERED_LEVELS = 60


class Echo:
    def __init__(self) -> None:
        self._sounds: deque[tuple[float, bytes]] = deque()  # each with when it starts
        self._silent_at = -TAIL_S
        self._levels: deque[float] = deque(maxlen=REMEMBERED_LEVELS)  # of the latest echoes

    @property
    def still_to_play_s(self) -> float:
        return max(0.0, self._silent_at - time.monotonic())

    def playing(self, audio: bytes) -> None:
        now = time.monotonic()
        start = max(now, self._silent_at)
        self._sounds.append((start, audio))
        self._silent_at = start + seconds(audio)
        while len(self._sounds) > 1 and self._sounds[1][0] < now - LOOK_BACK_S:
            self._sounds.popleft()

    def cleared(self) -> None:
        now = time.monotonic()
        self._silent_at = min(self._silent_at, now)
        self._sounds = deque(
            (start, audio[: _offset(now - start)]) for start, audio in self._sounds if start < now
        )

    def explains(self, heard: np.ndarray) -> bool:
        """Whether these samples are mostly a copy of something just played."""
        now = time.monotonic()
        if now > self._silent_at + TAIL_S:
            self._levels.clear()
            return False
        likeness = _likeness(_band(heard, HEARING_RATE), _band(self._played(now), SAMPLE_RATE))
        level = float(heard.std())
        if likeness > ALIKE:
            self._levels.append(likeness * level)
        # A faint stretch may be too noisy to match, but a caller would be louder than the echo.
        return likeness > ALIKE or level < max(self._levels, default=0)

    def _played(self, now: float) -> np.ndarray:
        since, size = now - LOOK_BACK_S, _offset(LOOK_BACK_S + LOOK_AHEAD_S)
        played = bytearray(size)
        for start, audio in self._sounds:
            at = _offset(start - since)
            if at < size:
                part = audio[max(0, -at) : size - at]
                played[max(0, at) : max(0, at) + len(part)] = part
        return to_samples(bytes(played))


def _offset(time_s: float) -> int:
    return 2 * round(time_s * SAMPLE_RATE)


def _band(samples: np.ndarray, rate: int) -> np.ndarray:
    """What a telephone line passes, less the pitch, which any two voices may share."""
    return np.diff(soxr.resample(samples, rate, 8000, "LQ"))


def _likeness(heard: np.ndarray, played: np.ndarray) -> float:
    """The highest normalised correlation at any delay, from 0 to 1."""
    spectrum = np.fft.rfft(played, 2**14) * np.fft.rfft(heard, 2**14).conj()
    running = np.cumsum(played**2, dtype=np.float64)
    energy = running[len(heard) :] - running[: -len(heard)]
    products = np.fft.irfft(spectrum)[1 : len(energy) + 1]
    scale = np.sqrt((energy + 0.001 * energy.max()) * (heard @ heard)) + 1e-9
    return float(np.max(np.abs(products) / scale))
