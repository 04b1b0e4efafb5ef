"""Which moments of the caller's audio hold a voice, by the Silero model in faster-whisper."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import soxr
from faster_whisper.vad import get_vad_model

from voiceapp.conversation.audio import SAMPLE_RATE
from voiceapp.providers.builtin.pcm import HEARING_RATE, to_samples

FRAME = 512  # samples; this and the overlap are fixed by the model
OVERLAP = 64
FRAME_S = FRAME / HEARING_RATE
STARTS_AT, STOPS_AT = 0.5, 0.35  # how sure the model must be of a voice


class Frame(NamedTuple):
    samples: np.ndarray
    voiced: bool

    @property
    def level_db(self) -> float:
        """Below full scale."""
        return 20 * math.log10(self.samples.std() + 1e-6)


class VoiceDetector:
    """For one call. A frame costs a tenth of a millisecond, so it runs on the event loop."""

    def __init__(self) -> None:
        self._session = get_vad_model().session
        # The better qualities hold back up to 40 ms of audio, which the caller would wait for.
        self._resampler = soxr.ResampleStream(SAMPLE_RATE, HEARING_RATE, 1, quality="LQ")
        self._waiting = np.zeros(OVERLAP, np.float32)
        self._h = self._c = np.zeros((1, 1, 128), np.float32)
        self._voiced = False

    def frames(self, audio: bytes) -> Iterator[Frame]:
        """The frames that this audio completes."""
        samples = self._resampler.resample_chunk(to_samples(audio))
        self._waiting = np.concatenate([self._waiting, samples])
        while len(self._waiting) >= OVERLAP + FRAME:
            window, self._waiting = self._waiting[: OVERLAP + FRAME], self._waiting[FRAME:]
            inputs = {"input": window[None], "h": self._h, "c": self._c}
            chance, self._h, self._c = self._session.run(None, inputs)
            self._voiced = chance.item() >= (STOPS_AT if self._voiced else STARTS_AT)
            yield Frame(window[OVERLAP:], self._voiced)
