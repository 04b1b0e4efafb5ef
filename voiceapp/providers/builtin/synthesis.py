"""Text to speech, by Piper. A voice is loaded once, and serves every call."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from piper import PiperConfig, PiperVoice

from tools.hub import ModelMissing, model_file
from voiceapp.providers.builtin.sound import to_pcm

REPOSITORY = "rhasspy/piper-voices"
VOICE_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<speaker>\w+)-(?P<size>\w+)")


def voice_files(name: str, *, fetch: bool = False) -> tuple[Path, Path]:
    """The model and its settings."""
    if not (parts := VOICE_NAME.fullmatch(name)):
        raise ModelMissing(f"{name} is not the name of a Piper voice, such as en_US-john-medium.")
    stem = parts.expand(r"\g<language>/\g<locale>/\g<speaker>/\g<size>/\g<0>.onnx")
    config = model_file(REPOSITORY, f"{stem}.json", fetch=fetch)
    return model_file(REPOSITORY, stem, fetch=fetch), config


class Voice:
    def __init__(self, name: str) -> None:
        model, config = voice_files(name)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the cores are shared out by `workers`
        self._piper = PiperVoice(
            onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"]),
            PiperConfig.from_dict(json.loads(config.read_bytes())),
        )

    def say(self, text: str) -> bytes:
        parts = [chunk.audio_float_array for chunk in self._piper.synthesize(text)]
        if not parts:
            return b""
        return to_pcm(0.8 * np.concatenate(parts), self._piper.config.sample_rate)


@cache
def voice_named(name: str) -> Voice:
    """Loaded on first use, which blocks. It raises `ModelMissing` if it was never fetched."""
    return Voice(name)
