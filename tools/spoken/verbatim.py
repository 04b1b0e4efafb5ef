"""Whether a model said a text word for word, however its transcript spells numbers and codes."""

import re
import unicodedata

from tools.spoken.words import plain

_CLAUSE_START = re.compile(r"^|(?<=[.,:;!?…—–])\s+")
# How many times longer a transcript may be than its text: "7" can be written "seven, ".
_MOST_GROWTH = 8


def ends_with(said: str, text: str, language: str) -> bool:
    """It must begin a clause, or "it is not true that" could go before it."""
    earliest = len(said) - _MOST_GROWTH * len(text)
    starts = [match.end() for match in _CLAUSE_START.finditer(said) if match.end() >= earliest]
    return any(is_same(said[start:], text, language) for start in starts)


def is_same(said: str, text: str, language: str) -> bool:
    """Case and punctuation aside. Any word of the text may have been spelt out."""
    wanted = (f"(?:{word}|{' '.join(word)})" for word in _words(text, language).split())
    return bool(text and re.fullmatch(" ".join(wanted), _words(said, language)))


def _words(text: str, language: str) -> str:
    """With a word for each sign that changes an amount."""
    signs = {c for c in text if unicodedata.category(c) in ("Sc", "Sm") or c == "%"}
    return plain(text.translate({ord(c): f" {unicodedata.name(c)} " for c in signs}), language)
