"""The one step from written text to what a synthesiser is given.

Left to itself it says "pound twelve point five zero" and "CMD minus one thousand and forty-two".
Each rule here finds one kind of thing in the written text and gives the words for it. The first
rule to claim some characters has them, so no rule reads what another wrote.
"""

import re
import unicodedata
from functools import cache

from tools.language import packs
from tools.spoken.markup import without_markup
from tools.spoken.pronunciation.calendar import Calendar
from tools.spoken.pronunciation.codes import Codes
from tools.spoken.pronunciation.measures import Measures
from tools.spoken.pronunciation.prose import Prose
from tools.spoken.pronunciation.reader import Rule

# Pictures, their modifiers and control characters, by Unicode category.
UNSAID = frozenset({"So", "Sk", "Me", "Cc", "Cs", "Co", "Cn"})
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff\U000e0000-\U000e007f]")
OTHER_PICTURES = re.compile("[ℹ〰〽◻-◾⤴⤵↔]|(?<!\\S)[:;]-?[()DP](?!\\w)")
RATING = re.compile("(?<![⭐★])[⭐★]{3,5}(?![⭐★])")
FRACTION = re.compile("[¼-¾⅐-⅞]")
STRAY_PUNCTUATION = re.compile(r"^[ ,]+|[ ,]+(?=[,.](?!\w))|,[ ]*(?=[;:!?]|$)|(?<=[.;:!?]) ?,")


def pronounceable(text: str, language: str, *, carefully: bool = False) -> str:
    """`carefully` is for a caller who is writing it down: addresses are spelt, letters named."""
    text = _without_pictures(without_markup(text))
    claimed, said = bytearray(len(text)), []
    for pattern, say in _rules(packs.supported(language), carefully):
        for match in pattern.finditer(text):
            start, end = match.span()
            if not any(claimed[start:end]) and (words := say(match)) is not None:
                claimed[start:end] = b"\1" * (end - start)
                said.append((start, end, words))
    parts, position = [], 0
    for start, end, words in sorted(said):
        parts += [text[position:start], words]
        position = end
    return STRAY_PUNCTUATION.sub("", " ".join(_joined([*parts, text[position:]]).split()))


def has_code(text: str, language: str) -> bool:
    """Whether it holds something that a caller may want to write down."""
    return pronounceable(text, language, carefully=True) != pronounceable(text, language)


@cache
def _rules(language: str, carefully: bool) -> list[Rule]:
    codes, measures = Codes(language, carefully), Measures(language)
    return [
        *codes.unmistakable(),
        *Calendar(language).rules(),
        *codes.in_groups(),
        *measures.rules(),
        *codes.others(),
        *Prose(language).rules(),
    ]


def _without_pictures(text: str) -> str:
    text = OTHER_PICTURES.sub(" ", INVISIBLE.sub("", unicodedata.normalize("NFC", text)))
    text = RATING.sub(lambda stars: f" {len(stars[0])}* ", text)
    text = text.replace("№", "n°").replace("℃", "°C").replace("‑", "-")
    text = FRACTION.sub(lambda sign: " " + unicodedata.normalize("NFKC", sign[0]), text)
    text = text.replace("\N{FRACTION SLASH}", "/")
    kept = (" " if c != "°" and unicodedata.category(c) in UNSAID else c for c in text)
    return " ".join("".join(kept).split())


def _joined(parts: list[str]) -> str:
    """With a space wherever two words would otherwise run together."""
    text = ""
    for part in parts:
        text += " " * (text[-1:].isalnum() and part[:1].isalnum()) + part
    return text
