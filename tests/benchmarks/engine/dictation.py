"""Callers who dictate long order numbers and postcodes, in synthesised or recorded voices."""

import random
import re
from pathlib import Path
from string import digits
from typing import NamedTuple

import numpy as np
import soundfile

from tests.fakes.voice import by_telephone, say, silence
from voiceapp.providers.builtin.pcm import to_pcm, to_samples

# A 9 stands for any digit, and an A for a letter. Zeros and other letters are as written.
ORDER_NUMBERS = [
    "9999", "99999", "999999", "99999999", "999999999", "9999999999", "100000009", "000000999",
    "200009999", "AA9999", "AAA99999", "W9999999", "AAAAAAAAA", "99A9999",
]  # fmt: skip
POSTCODES = {"en": ["99999", "A9 9AA", "AA9 9AA", "AA99 9AA", "9999 AA"], "fr": ["99999"]}
LETTERS = "ABDEFGHJLNPRSTUWXYZ"
NOISE_DB = (15, 30)  # under the voice
# Model-written.
OPENINGS = {"en": ["", "It's ", "The number is "], "fr": ["", "C'est le "]}
LETTER_NAMES = {"en": {"A": "eigh"}, "fr": {"Y": "i grec"}}
AS_IN = {"en": "{} for {}", "fr": "{} comme {}"}
EXAMPLES = {
    "en": "apple butter dog echo Freddy George Harry Jack London November Peter Robert sugar tango "
    "uncle William x-ray yellow zebra",
    "fr": "Anatole Bernard Denis Eugène François Gaston Henri Joseph Louis Nicolas Pierre Raoul "
    "Suzanne Thérèse Ursule William Xavier Yvonne Zoé",
}


class Synthesised(NamedTuple):
    name: str
    language: str
    has_letters: bool = True

    def dictates(self, code, chance, *, carefully):
        examples = dict(zip(LETTERS, EXAMPLES[self.language].split(), strict=True))

        def said(character):
            name = LETTER_NAMES[self.language].get(character, character)
            if carefully and character in examples:
                return f"{AS_IN[self.language].format(name, examples[character])},"
            return name

        groups = [" ".join(map(said, group)).rstrip(",") for group in _groups(code, chance)]
        text = ", ".join(groups)
        if self.language == "en" and chance.random() < 0.5:
            text = text.replace("0 0 0", "triple 0").replace("0 0", "double 0")
        text = f"{chance.choice(OPENINGS[self.language])}{text}."
        return say(text, self.language, voice=self.name, pace=0.85 if carefully else 1.0)


class Recorded(NamedTuple):
    """A folder like Asterisk's: digits/0.wav and, if it has them, letters/ and phonetic/."""

    folder: Path

    @property
    def name(self):
        return self.folder.name

    @property
    def has_letters(self):
        return (self.folder / "letters").exists()

    def dictates(self, code, chance, *, carefully):
        def said(character):
            letter = "phonetic/{}_p.wav" if carefully else "letters/{}.wav"
            name = ("digits/{}.wav" if character.isdigit() else letter).format(character.lower())
            samples, rate = soundfile.read(self.folder / name, dtype="float32")
            loud = np.flatnonzero(np.abs(samples) > 0.02 * np.abs(samples).max())
            return to_pcm(0.6 * samples[loud[0] : loud[-1]] / np.abs(samples).max(), rate)

        pause = silence(0.15 if carefully else 0.06)
        return silence(0.35).join(pause.join(map(said, group)) for group in _groups(code, chance))


def made_up(shapes, chance, speaker):
    shape = chance.choice([s for s in shapes if speaker.has_letters or s.isdigit()])
    code = re.sub("^9", lambda _: chance.choice(digits[1:]), shape.replace("A", "a"))
    return re.sub("[9a]", lambda mark: chance.choice(LETTERS if mark[0] == "a" else digits), code)


def on_the_line(speaker, code, attempt):
    """On a second try the caller slows down, and gives a word for each letter."""
    chance = random.Random(f"{code} {attempt}")
    speech = speaker.dictates(code, chance, carefully=attempt > 1)
    samples = to_samples(silence(0.3) + speech + silence(0.2))
    level = np.std(to_samples(speech)) * 10 ** (-chance.uniform(*NOISE_DB) / 20)
    noise = np.random.default_rng(chance.getrandbits(32)).normal(0, level, len(samples))
    return by_telephone(to_pcm(samples + noise))


def _groups(code, chance):
    if " " in code or len(code) <= 5:
        return code.split()
    return re.findall(f".{{1,{chance.choice([3, 3, 4])}}}", code)
