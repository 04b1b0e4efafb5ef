"""Putting typos right, since an embedder makes nothing of "cancle" or "myorder"."""

import re
from collections import Counter
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tools.language import embedding
from tools.spoken.words import fold

WORD = re.compile(r"[^\W\d_]{3,30}")
TWO_SLIPS_FROM_LETTERS = 9


class Speller:
    """Its dictionary is the examples' own words, so it knows a shop's and no others."""

    def __init__(self, examples: Iterable[str], language: str) -> None:
        self._language = language
        counts = Counter(word for text in examples for word in re.findall(r"[^\W\d_]+", text))
        self._known = set(counts)
        self._by_letters: dict[str, str] = {}  # without accents; the commonest first
        for word, _ in counts.most_common():
            self._by_letters.setdefault(fold(word), word)

    def corrected(self, text: str) -> str:
        return WORD.sub(lambda word: self._word(word[0]), text)

    def _word(self, word: str) -> str:
        letters = fold(word)
        if word in self._known:
            return word
        if letters in self._by_letters:
            return self._by_letters[letters]
        if embedding.is_word(word, self._language):
            return word
        slips = 1 + (len(letters) >= TWO_SLIPS_FROM_LETTERS)
        words = self._by_letters.keys()
        if near := process.extractOne(letters, words, scorer=OSA.distance, score_cutoff=slips):
            return self._by_letters[near[0]]
        for cut in range(2, len(letters) - 1):
            if letters[:cut] in words and letters[cut:] in words:
                return f"{self._by_letters[letters[:cut]]} {self._by_letters[letters[cut:]]}"
        return word
