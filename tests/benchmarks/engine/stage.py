"""A server with the demo shop, and callers with an open microphone on a noisy telephone line."""

import random
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import soundfile
from django.conf import settings
from websockets import ConnectionClosed

from tests.fakes.voice import by_telephone, say, silence
from tests.support.caller import FRAME_BYTES, Caller
from tests.support.programs import Installation
from tools.language.model_files import ModelMissing
from voiceapp.conversation.audio import BYTES_PER_SECOND, seconds
from voiceapp.providers.builtin.pcm import to_pcm, to_samples
from voiceapp.providers.builtin.speaking.synthesis import voice_files

VOICES = [f"en_US-{name}-medium" for name in ("john", "kristin", "norman", "bryce")]
NOISE = 0.003  # about 30 dB under the voices
PAUSES_S = (0.4, 0.8)  # the shortest and the longest
AUDIBLE = 0.02  # of a recording's loudest 10 ms
# Starts the product with room for just one clause: the one that is rehearsed before it is said.
FORGETFUL = """
import os, runpy
os.environ["DJANGO_SETTINGS_MODULE"] = "voiceapp.settings"
from voiceapp.providers.builtin.speaking import synthesis
synthesis.CACHED_CLAUSES = 1
runpy.run_module("voiceapp", run_name="__main__")
"""


def agent_voice(language):
    """The voice to time: the language's own or, if that cannot be had, the English one."""
    try:
        voice_files(settings.VOICES[language], fetch=True)
    except ModelMissing:
        print(f"{settings.VOICES[language]} is not available: {settings.VOICES['en']} stands in.")
        return settings.VOICES["en"]
    return settings.VOICES[language]


@contextmanager
def demo_server(language, voice=None, *, keeps_clauses=True):
    with tempfile.TemporaryDirectory() as folder:
        variables = {
            "VOICEAPP_IDENTITY_KEY": settings.IDENTITY_KEYS[0],
            "VOICEAPP_MAX_BUILTIN_CALLS": "100",
            f"VOICEAPP_VOICE_{language.upper()}": voice or agent_voice(language),
        }
        installation = Installation(folder, **variables)
        installation.run("load_demo")
        offer = f"Agent.objects.update(languages=[{language!r}])"
        installation.run("shell", "--command", offer)
        server = installation.server()
        if not keeps_clauses:
            server.command[1:3] = ["-c", FORGETFUL]
        with server:
            yield server


def spoken(text, language, voice):
    """The text as it comes down the line. The caller hesitates at each "|"."""
    parts = [say(part, language, voice=voice) for part in text.split("|")]
    return by_telephone(silence(random.Random(text).uniform(*PAUSES_S)).join(parts))


def recorded(path):
    """From its first sound to its last, as loud as the synthesised callers."""
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    samples, step = samples.mean(axis=1), rate // 100
    levels = samples[: len(samples) // step * step].reshape(-1, step).std(axis=1)
    audible = np.flatnonzero(levels > AUDIBLE * levels.max())
    samples = samples[audible[0] * step : (audible[-1] + 1) * step]
    return to_pcm(0.6 * samples / np.abs(samples).max(), rate)


@dataclass
class Exchange:
    heard: str
    said: str
    wait_s: float | None  # from the caller's last sample to the answer's first; None if none came
    cut_off: bool  # the agent began before the caller had finished
    gap_s: float  # the longest hole in the answer's audio


class Microphone(Caller):
    """`echo` is how much of the agent's voice comes back, a fifth of a second later."""

    def __init__(self, url, *, echo=0.0, **options):
        self.answers = []  # (start, audio), without holding phrases or the hold sound
        self.cleared_at = []
        self._answering = False
        self._to_say, self._echo = bytearray(), echo
        self._said = threading.Event()
        super().__init__(url, **options)
        threading.Thread(target=self._stream, daemon=True).start()

    def utter(self, audio):
        """Returns the time of its last sample."""
        self._said.clear()
        self._to_say += audio
        self._said.wait(seconds(audio) + 30)
        return self._said_at

    def exchange(self, audio, patience_s=10):
        messages, answers = len(self.messages), len(self.answers)
        ended_at = self.utter(audio)
        early = len(self.answers) - answers
        self._read_up_to = len(self.messages)
        with suppress(AssertionError):
            self.until(lambda: self._has_answered(self._read_up_to), patience_s)
        sounds = self.answers[answers + early :]
        gaps = [b - a - seconds(audio) for (a, audio), (b, _) in pairwise(sounds)]
        wait_s = sounds[0][0] - ended_at if sounds else None
        heard, said = (self._words(messages, speaker) for speaker in ("caller", "agent"))
        return Exchange(heard, said, wait_s, early > 0, max(gaps, default=0.0))

    def listens_to_the_end(self):
        self.until(lambda: any(each["type"] == "mark" for each in self.messages))
        time.sleep(max(0, self.silent_at - time.monotonic()) + 0.5)

    def _has_answered(self, since):
        news = self.messages[since:]
        whole = any(each.get("speaker") == "agent" and each["final"] for each in news)
        return whole and news[-1]["type"] == "mark"

    def _words(self, since, speaker):
        captions = (each for each in self.messages[since:] if each.get("speaker") == speaker)
        return " ".join({each["key"]: each["text"] for each in captions}.values())

    def _take(self, frame):
        super()._take(frame)
        if isinstance(frame, bytes):
            self.answers += self.sounds[-1:] * self._answering
        elif (message := self.messages[-1])["type"] == "clear":
            self.cleared_at.append(time.monotonic())
        elif message["type"] == "caption" and message["speaker"] != "caller":
            self._answering = message["speaker"] == "agent" and not message["final"]

    def _stream(self):
        due, noise = time.monotonic(), np.random.default_rng(0)
        with suppress(ConnectionClosed):
            while True:
                due += FRAME_BYTES / BYTES_PER_SECOND
                time.sleep(max(0, due - time.monotonic()))
                voice = bytes(self._to_say[:FRAME_BYTES])
                del self._to_say[:FRAME_BYTES]
                samples = to_samples(voice.ljust(FRAME_BYTES, b"\0")) + self._leak(due - 0.2)
                self.socket.send(to_pcm(samples + noise.normal(0, NOISE, len(samples))))
                if voice and not self._to_say:
                    self._said_at = due - (FRAME_BYTES - len(voice)) / BYTES_PER_SECOND
                    self._said.set()

    def _leak(self, at):
        for start, audio in reversed(self.sounds if self._echo else ()):
            if start <= at:
                if any(start < cleared <= at for cleared in self.cleared_at):
                    break
                offset = 2 * round((at - start) * BYTES_PER_SECOND / 2)
                frame = audio[offset : offset + FRAME_BYTES].ljust(FRAME_BYTES, b"\0")
                return self._echo * to_samples(frame)
        return 0.0
