"""How words sound, by the espeak-ng inside Piper. It needs no voice or other download."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from rapidfuzz.distance import Levenshtein

SAYABLE = re.compile(r"[a-z\xe0-\xf6\xf8-\u017e' ]{1,40}|[0-9]{1,4}")  # Latin letters
MARKS = re.compile(r"[ˈˌːʲ\s-]")  # of stress and length
# Sounds that noise or an accent turns into one another, in the International Phonetic Alphabet.
VOWELS = "aeiouyæøœɐɑɒɔəɛɜɪʊʌᵻ"
FAMILIES = (VOWELS, "pb", "td", "kɡ", "fvθð", "szʃʒ", "mnŋɲ\u0303", "rɹʁ", "wɥ")
TO_FAMILY = str.maketrans({sound: family[0] for family in FAMILIES for sound in family})


@lru_cache(maxsize=20_000)
def phonemes(word: str, language: str) -> str:
    """A word in another script, or a long number, stands for itself."""
    word = word.lower()
    if not SAYABLE.fullmatch(word):
        return word
    return MARKS.sub("", "".join(map("".join, phonemiser(language)(word))))


def distance(one: str, other: str) -> float:
    """From 0 to 1, between two strings of phonemes. A slip within a family counts for half."""
    slips = Levenshtein.distance(one, other)
    slips += Levenshtein.distance(one.translate(TO_FAMILY), other.translate(TO_FAMILY))
    return slips / (2 * max(len(one), len(other), 1))


def begin_alike(one: str, other: str) -> bool:
    return one[:1].translate(TO_FAMILY) == other[:1].translate(TO_FAMILY)


@cache
def phonemiser(language: str) -> Callable[[str], list[list[str]]]:
    """Text to each sentence's phonemes, by a Piper voice with no model.

    espeak-ng has one state for the process. It crashes if it is started twice or used by two
    threads at once. Piper's voices start it once, and set their language under one lock, so nothing
    may reach it except through a voice.
    """
    from piper import PhonemeType, PiperConfig, PiperVoice  # slow, and most commands never need it

    return PiperVoice(None, PiperConfig(0, 0, 0, language, {}, PhonemeType.ESPEAK)).phonemize
