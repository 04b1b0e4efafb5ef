"""Whether a model said a text word for word, however its transcript spells numbers and codes."""

import re
import unicodedata

from tools.language import packs
from tools.spoken.markup import without_markup
from tools.spoken.words import plain

_CLAUSE_START = re.compile(r"^|(?<=[.,:;!?…—–])\s+")
# How many times longer a transcript may be than its text: "7" can be written "seven, ".
_MOST_GROWTH = 8
_OPENING_WORDS = packs.words("spoken.opening_words")


def ends_with(said: str, text: str, language: str) -> bool:
    return _lead_in(said, text, language) is not None


def is_all_of(said: str, text: str, language: str) -> bool:
    """But for an opening such as "Of course" or "Let me confirm"."""
    lead_in = _lead_in(said, text, language)
    return lead_in is not None and set(plain(lead_in, language).split()) <= _OPENING_WORDS


def _lead_in(said: str, text: str, language: str) -> str | None:
    """The clauses that come before the text, if it ends what was said."""
    earliest = len(said) - _MOST_GROWTH * len(text)
    starts = [match.end() for match in _CLAUSE_START.finditer(said) if match.end() >= earliest]
    return next((said[:at] for at in starts if is_same(said[at:], text, language)), None)


def is_same(said: str, text: str, language: str) -> bool:
    """Case and punctuation aside. Any word of the text may have been spelt out."""
    wanted = (f"(?:{word}|{' '.join(word)})" for word in _words(text, language).split())
    return bool(text and re.fullmatch(" ".join(wanted), _words(said, language)))


def _words(text: str, language: str) -> str:
    """Without mark-up, which is never said, and with a word for each sign of an amount."""
    text = re.sub(r"(?<!\S)-(?=\d)", "−", without_markup(text))
    signs = {c for c in text if unicodedata.category(c) in ("Sc", "Sm") or c == "%"}
    return plain(text.translate({ord(c): f" {unicodedata.name(c)} " for c in signs}), language)
