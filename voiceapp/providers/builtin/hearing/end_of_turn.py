"""What a caller's sounds and words say about whose turn it is."""

import re
from collections.abc import Sequence

import numpy as np

from tools import spoken
from tools.language import packs
from voiceapp.providers.builtin.pcm import HEARING_RATE

DONE_S = 0.35
PERHAPS_DONE_S = 0.5
BARELY_BEGUN_S = 0.8
UNFINISHED_S = 1.4
RHYTHM_MARGIN_S = 0.25

# With the lips closed, nearly all of a voice's power lies below this pitch.
HUM_BELOW_HZ = 600
HUM_LEAK = 0.03

NOD = re.compile(rf"(?:{packs.pattern('spoken.turns.nods')} ?)+")
# Whisper spells a hum in many ways: "Mm-hm", "uh-huh", "MHN", "mum", "amen".
HUM = re.compile(r"(?=.*[mh])(?:[aeomhn ]{1,10}|[umh ]{1,10})")


def silence_needed_s(text: str, language: str, expected: Sequence[str], pause_s: float) -> float:
    """How long a silence ends the turn. `pause_s` is the longest that the caller has made in it."""
    words = spoken.plain(text, language).split()
    if spoken.unfinished(text, language):
        return UNFINISHED_S
    if not words or text.endswith("?") or any(spoken.find(f, text, language) for f in expected):
        needed_s = DONE_S
    elif len(words) == 1 and words[0].isalpha() and spoken.answer(text, language) is None:
        needed_s = BARELY_BEGUN_S  # "Hello", "Sorry", "Wait"
    else:
        needed_s = PERHAPS_DONE_S
    if words and words[-1].isdecimal():  # one who dictates slowly may have another digit to say
        return min(max(needed_s, pause_s + RHYTHM_MARGIN_S), UNFINISHED_S)
    return needed_s


def is_hummed(frames: Sequence[np.ndarray]) -> bool:
    """This tells "mm-hm" from speech at once, long before any words are known."""
    size = len(frames[0])
    power = (np.abs(np.fft.rfft(np.hanning(size) * frames)) ** 2).sum(axis=0)
    pitches = np.fft.rfftfreq(size, 1 / HEARING_RATE)
    return bool(power[pitches > HUM_BELOW_HZ].sum() < HUM_LEAK * power.sum())


def is_nod(text: str, language: str) -> bool:
    """Words that, said over the agent's, only mean "go on"."""
    words = spoken.plain(text, language)
    is_refusal = spoken.answer(text, language) is False
    return bool(NOD.fullmatch(words) or HUM.fullmatch(words)) and not is_refusal
