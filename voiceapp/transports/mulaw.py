"""Telephone audio, 8 kHz mu-law, to and from ours, a frame at a time and 2 ms late at most.

A general resampler holds back tens of milliseconds, which the caller would wait for twice a turn.
At exactly three to one, a short low-pass filter does the job.
"""

from io import BytesIO

import numpy as np
import soundfile
from numpy.typing import NDArray

from voiceapp.conversation.audio import SAMPLE_RATE

PHONE_RATE = 8000
RATIO = SAMPLE_RATE // PHONE_RATE
TAPS = 32 * RATIO
CUTOFF_HZ = 3750  # Flat across the telephone band, which ends at 3400 Hz.


def _tables() -> tuple[NDArray[np.int16], NDArray[np.uint8]]:
    """The sample for each mu-law byte, and the byte for each sample taken as unsigned."""
    raw = {"samplerate": PHONE_RATE, "format": "RAW", "subtype": "ULAW"}
    samples, _ = soundfile.read(BytesIO(bytes(range(256))), dtype="int16", channels=1, **raw)
    encoded = BytesIO()
    soundfile.write(encoded, np.arange(65536).astype(np.int16).clip(-32767), **raw)
    return samples, np.frombuffer(encoded.getvalue(), np.uint8)


def _phases() -> NDArray[np.float32]:
    """The filter, dealt into one row for each of our samples in one of the line's."""
    offsets = np.arange(TAPS) - (TAPS - 1) / 2
    listeners = np.sinc(2 * CUTOFF_HZ / SAMPLE_RATE * offsets) * np.kaiser(TAPS, 5.5)
    return (listeners / listeners.sum()).reshape(-1, RATIO).T.astype(np.float32, order="C")


SAMPLES, BYTES = _tables()
PHASES = _phases()


class Decoder:
    def __init__(self) -> None:
        self._history = np.zeros(TAPS // RATIO - 1, np.float32)

    def __call__(self, mulaw: bytes) -> bytes:
        if not mulaw:
            return b""
        samples = np.concatenate([self._history, SAMPLES[np.frombuffer(mulaw, np.uint8)]])
        self._history = samples[len(mulaw) :]
        columns = [np.convolve(samples, phase, "valid") for phase in PHASES]
        return _whole(RATIO * np.array(columns).T).tobytes()


class Encoder:
    def __init__(self) -> None:
        self._history = np.zeros(TAPS - RATIO, np.float32)

    def __call__(self, audio: bytes) -> bytes:
        samples = np.concatenate([self._history, np.frombuffer(audio, np.int16)])
        rows = samples[: len(samples) // RATIO * RATIO].reshape(-1, RATIO)
        count = len(rows) - (TAPS // RATIO - 1)
        self._history = samples[count * RATIO :].copy()
        if not count:
            return b""
        parts = [np.convolve(rows[:, -1 - n], phase, "valid") for n, phase in enumerate(PHASES)]
        return BYTES[_whole(np.sum(parts, axis=0)).view(np.uint16)].tobytes()


def _whole(samples: NDArray[np.float32]) -> NDArray[np.int16]:
    return samples.round().clip(-32768, 32767).astype(np.int16)
