"""Text to speech, by Piper, a clause at a time. A voice is loaded once, and serves every call."""

import json
import re
import textwrap
import time
from collections import OrderedDict
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import onnxruntime
from piper import PiperConfig, PiperVoice, SynthesisConfig

from tools import spoken
from tools.language import packs
from tools.language.model_files import VOICE_NAME, VOICES, ModelMissing, loading, model_file
from voiceapp.conversation.audio import seconds
from voiceapp.providers.builtin import model_pool
from voiceapp.providers.builtin.pcm import to_pcm

# Piper garbles a syllable or two said alone, so a very short clause stays with the next.
CLAUSE = re.compile(r"\S.{7,}?[,;:.!?…](?=\s)|\S.*", re.DOTALL)
LONGEST_CLAUSE_CHARS = 120  # a core is not to be held for long by one caller
PHRASE_CHARS = 15  # about a second, in which the next is synthesised
CACHED_CLAUSES = 400  # about 30 MB
SYNTHESIS_S = 0.2  # about what a clause takes
# Without its random variation Piper is as clear, and what is heard once is heard every time.
STEADY = SynthesisConfig(noise_scale=0, noise_w_scale=0)
SLOW = replace(STEADY, length_scale=1.25)
VOLUME = 0.8
AUDIBLE = 0.01
CLAUSE_PAUSE_S, SENTENCE_PAUSE_S = 0.12, 0.3
WRITING_PAUSE_S = 0.6  # after each group, for a caller who is taking it down


def voice_files(name: str, *, fetch: bool = False) -> tuple[Path, Path]:
    """The model and its settings."""
    if not (parts := VOICE_NAME.fullmatch(name)):
        raise ModelMissing(f"{name} is not the name of a Piper voice, such as en_US-john-medium.")
    stem = parts.expand(r"\g<language>/\g<locale>/\g<speaker>/\g<size>/\g<0>.onnx")
    config = model_file(VOICES, f"{stem}.json", fetch=fetch)
    return model_file(VOICES, stem, fetch=fetch), config


class Voice:
    def __init__(self, name: str) -> None:
        model, config = voice_files(name)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the cores are shared out by `workers`
        with loading(config):
            piper_config = PiperConfig.from_dict(json.loads(config.read_bytes()))
        with loading(model):
            session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._piper = PiperVoice(session, piper_config)
        self._said: OrderedDict[tuple[str, bool], bytes] = OrderedDict()

    async def say(
        self, text: str, language: str, *, due: float, slowly: bool = False
    ) -> AsyncIterator[bytes]:
        """The audio of each clause. The first is wanted at `due`, the next when it has played."""
        pieces = clauses(text, language, slowly=slowly)
        if pieces and due <= time.monotonic():  # the caller waits for as long as the first takes
            pieces[:1] = with_short_opening(pieces[0], language)
        for clause in pieces:
            audio = self._said.pop((clause, slowly), None)
            if audio is None:
                audio = await model_pool.run(
                    partial(self.synthesise, clause, slowly), due=due - SYNTHESIS_S
                )
            self._said[clause, slowly] = audio
            if len(self._said) > CACHED_CLAUSES:
                self._said.popitem(last=False)
            if audio:
                yield audio
            due = max(due, time.monotonic()) + seconds(audio)

    def synthesise(self, clause: str, slowly: bool = False) -> bytes:
        """From its first sound, since the caller is waiting, to the end of the pause after it."""
        sounds = self._piper.synthesize(clause, SLOW if slowly else STEADY)
        chunks = [chunk.audio_float_array for chunk in sounds]
        samples = np.concatenate([np.zeros(0, np.float32), *chunks])
        if not len(audible := np.flatnonzero(np.abs(samples) > AUDIBLE)):
            return b""
        rate = self._piper.config.sample_rate
        pause_s = SENTENCE_PAUSE_S if clause[-1] in ".!?" else CLAUSE_PAUSE_S
        if slowly and clause[-1] != ",":
            pause_s = WRITING_PAUSE_S
        samples = np.pad(samples[audible[0] : audible[-1]], (0, int(pause_s * rate)))
        return to_pcm(VOLUME * samples, rate)


def clauses(text: str, language: str, *, slowly: bool = False) -> list[str]:
    """Cut where a speaker would breathe. In "Order C M D, 1 0 4 2 is late" the first is cached."""
    clauses = CLAUSE.findall(spoken.pronounceable(text, language, carefully=slowly))
    return [piece for clause in clauses for piece in textwrap.wrap(clause, LONGEST_CLAUSE_CHARS)]


def with_short_opening(clause: str, language: str) -> list[str]:
    """A long clause as two, cut before the first word that opens a phrase."""
    openers = "|".join(packs.read(language, "speech.synthesis.phrase_openers").split())
    cut = re.fullmatch(rf"(.{{{PHRASE_CHARS},}}?\w) ((?:{openers}) .{{{PHRASE_CHARS},}})", clause)
    return [f"{cut[1]},", cut[2]] if cut else [clause]


@cache
def voice_named(name: str) -> Voice:
    """Loaded on first use, which blocks. It raises `ModelMissing` if it was never fetched."""
    return Voice(name)
