"""Telling "okay" and "mm-hm", which only mean "go on", from an interruption."""

import re
from collections.abc import Sequence

import numpy as np

from tools import spoken
from tools.language import packs
from voiceapp.providers.builtin.pcm import HEARING_RATE

# With the lips closed, nearly all of a voice's power lies below this pitch.
HUM_BELOW_HZ = 600
HUM_LEAK = 0.03

TELLING_S = 0.4  # any less of a nod may sound like another word: "I see" begins as "ice"
LONGEST_NOD_S = 0.85
LONGEST_NODS_S = 1.1  # "okay, okay"

NOD = re.compile(rf"(?:{packs.pattern('spoken.turns.nods')} ?)+")
# Whisper spells a hum in many ways: "Mm-hm", "uh-huh", "MHN", "mum", "amen".
HUM = re.compile(r"(?=.*[mh])(?:[aeomhn ]{1,10}|[umh ]{1,10})")
OBJECTION = re.compile(rf"{packs.pattern('spoken.turns.objections')}\b")


def is_hummed(frames: Sequence[np.ndarray]) -> bool:
    """This tells "mm-hm" from speech at once, long before any words are known."""
    size = len(frames[0])
    power = (np.abs(np.fft.rfft(np.hanning(size) * frames)) ** 2).sum(axis=0)
    pitches = np.fft.rfftfreq(size, 1 / HEARING_RATE)
    return bool(power[pitches > HUM_BELOW_HZ].sum() < HUM_LEAK * power.sum())


def is_nod(text: str, language: str) -> bool:
    """Words that, said over the agent's, only mean "go on"."""
    phrases = filter(None, (spoken.plain(each, language) for each in re.split(r"[.,!]", text)))
    nods = [NOD.fullmatch(each) or HUM.fullmatch(each) for each in phrases]
    return bool(nods) and all(nods) and spoken.answer(text, language) is not False


def is_objection(text: str, language: str) -> bool:
    """It opens as no nod does: "wait", "no", "sorry"."""
    return bool(OBJECTION.match(spoken.plain(text, language)))


def interrupts(opening: str, heard_s: float, voiced_s: float, language: str) -> bool:
    """Whether `voiced_s` of speech stops the agent, given the words of its first `heard_s`."""
    if is_objection(opening, language):
        return True
    # Cut off in mid-word, the reading may end on a scrap of one.
    whole = re.sub(r"(?<=[.,!]) [^.,!]*$", "", opening)
    if is_nod(whole, language):
        return voiced_s > LONGEST_NODS_S
    return (bool(whole) and heard_s >= TELLING_S) or voiced_s > LONGEST_NOD_S
