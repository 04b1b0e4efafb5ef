"""Spoken requests for a tool's choices, in a noisy kitchen. They are the same on every run."""

import random
import re
import tomllib
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import soundfile
import soxr
from django.conf import settings
from scipy.signal import lfilter

from tests.fakes.voice import for_hearing, say
from tools.definitions.spec import ToolSpec
from voiceapp.providers.builtin.pcm import HEARING_RATE

SETS = tomllib.loads(Path(__file__).with_name("values.toml").read_text("utf-8"))
NO_VALUE = SETS.pop("no_value")
RATIOS_DB = range(6, 25, 3)  # of speech to noise


@dataclass
class Turn:
    text: str
    values: dict
    samples: np.ndarray


def tool_of(chosen):
    properties = {
        name: {"type": "string", "enum": each} for name, each in chosen["choices"].items()
    }
    parameters = {"type": "object", "properties": properties, "required": chosen["required"]}
    examples = {chosen["language"]: chosen["examples"]}
    return ToolSpec(chosen["name"], chosen["description"], parameters, examples=examples)


def requests(chosen, count):
    for index in range(count):
        chance = random.Random(index)
        wording = re.sub(
            r" \[(.*?)\]",
            lambda part, chance=chance: chance.choice(["", f" {part[1]}"]),
            chance.choice(chosen["requests"]),
        )
        names = re.findall(r"{(\w+)}", wording)
        values = {name: chance.choice(chosen["choices"][name]) for name in names}
        text = re.sub(r",(?=[,.?])", "", wording.format(**values))
        yield Turn(text, values, in_a_kitchen(_voiced(text, chosen, index), index))


def without_values(chosen):
    for index, text in enumerate(NO_VALUE[chosen["language"]]):
        yield Turn(text, {}, in_a_kitchen(_voiced(text, chosen, index), index))


def unclear(chosen, count):
    """Sounds that a detector may take for a turn: scraps of speech, backwards or drowned."""
    for index, turn in enumerate(requests(chosen, count)):
        scrap = turn.samples[::-1][: int(HEARING_RATE * (1 + index % 5 / 2))]
        yield Turn("", {}, in_a_kitchen(scrap, index, ratio_db=(24, 0, -10)[index % 3]))


def recorded(folder, count):
    """Any recordings that name no value, up to six seconds long."""
    files = [file for file in sorted(folder.glob("*.wav")) if soundfile.info(file).duration < 6]
    for index, file in enumerate(random.Random(0).sample(files, min(count, len(files)))):
        samples, rate = soundfile.read(file, dtype="float32")
        yield Turn(file.stem, {}, in_a_kitchen(soxr.resample(samples, rate, HEARING_RATE), index))


def in_a_kitchen(speech, seed, ratio_db=None):
    """With a room's echo, a fan, running water and clattering dishes."""
    chance = np.random.default_rng(seed)
    fading = np.exp(-np.linspace(0, 7, HEARING_RATE // 4))
    room = 0.025 * chance.normal(size=len(fading)) * fading
    room[0] = 1
    heard = np.pad(np.convolve(speech, room), (HEARING_RATE // 3, 0))
    fan = lfilter([0.3], [1, -0.95], chance.normal(size=len(heard)))
    noise = fan + chance.uniform(0.1, 0.8) * chance.normal(size=len(heard))
    for start in chance.integers(len(heard), size=2 * len(heard) // HEARING_RATE):
        times = np.arange(len(fading)) / HEARING_RATE
        ring = sum(np.sin(2 * np.pi * hz * times) for hz in chance.uniform(700, 5000, 4))
        noise[start : start + len(ring)] += (chance.uniform(1, 4) * ring * fading)[
            : len(noise) - start
        ]
    ratio_db = RATIOS_DB[seed % len(RATIOS_DB)] if ratio_db is None else ratio_db
    mixed = heard + noise * speech.std() / noise.std() / 10 ** (ratio_db / 20)
    return (0.6 * mixed / np.abs(mixed).max()).astype(np.float32)


def _voiced(text, chosen, index):
    """Each at its own pace and pitch. Synthesis is slow, so it is kept beside the models."""
    chance, voice = random.Random(-index), chosen["voices"][index % len(chosen["voices"])]
    pace, pitch = round(chance.uniform(0.9, 1.15), 2), chance.uniform(0.92, 1.08)
    name = sha256(f"{text} {voice} {pace}".encode()).hexdigest()[:16]
    file = settings.MODELS_DIR / "benchmark" / f"{name}.npy"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        np.save(file, for_hearing(say(text, chosen["language"], voice=voice, pace=pace)))
    return soxr.resample(np.load(file), HEARING_RATE * pitch, HEARING_RATE)
