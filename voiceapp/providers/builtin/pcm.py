"""Between the product's PCM and the models' floating-point samples."""

import numpy as np
import soxr

from voiceapp.conversation.audio import SAMPLE_RATE

HEARING_RATE = 16_000  # of Whisper and of the voice detector


def to_samples(audio: bytes) -> np.ndarray:
    return np.frombuffer(audio, "<i2").astype(np.float32) / 32768


def to_pcm(samples: np.ndarray, rate: int = SAMPLE_RATE) -> bytes:
    samples = soxr.resample(samples, rate, SAMPLE_RATE)
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()
