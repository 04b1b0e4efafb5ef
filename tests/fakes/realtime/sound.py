from zlib import crc32

import numpy as np

from voiceapp.conversation.audio import SAMPLE_RATE

SPEECH_SECONDS = 0.2


def voice(text, seconds=SPEECH_SECONDS):
    """What the fake sounds like when it says this: a tone whose pitch depends on the words."""
    pitch = 200 + crc32(text.encode()) % 60_000 / 100
    times = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    return (8000 * np.cos(2 * np.pi * pitch * times)).astype("<i2").tobytes()


def is_loud(audio):
    return np.abs(np.frombuffer(audio, "<i2").astype(int)).mean() > 300
