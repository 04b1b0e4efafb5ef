"""The words of a text that are worth searching for."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from itertools import islice, takewhile

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

from tools.language import packs

COMMON_WORDS = packs.words_by_language("search.common_words")
GENERIC_WORDS = re.compile(rf"\b{packs.pattern('search.generic_words')}\b", re.I)
VAGUE_WORDS = packs.words_by_language("search.vague_words")
HOW_LONG = re.compile(rf"\b{packs.pattern('search.how_long')}\b", re.I)
MOST_PADDING = 10  # words


def terms(text: str, language: str) -> NDArray[np.uint32]:
    """A hash of the stem of each keyword, so that an index is a plain array."""
    common = COMMON_WORDS[language]
    telling = [word for word in words_of(GENERIC_WORDS.sub("", text)) if bare(word) not in common]
    stems = Stemmer(language, 0).stemWords(telling)  # one each time: they are not thread-safe
    return np.array([zlib.crc32(bare(stem).encode()) for stem in stems], dtype=np.uint32)


def keywords(text: str, language: str) -> set[int]:
    return set(terms(text, language).tolist())


def telling(question: str, language: str) -> str:
    """Without the words that name no subject, such as "take" and "cost"."""
    vague = set(map(bare, VAGUE_WORDS[language]))
    return " ".join(word for word in words_of(question) if bare(word) not in vague)


def wording(text: str) -> tuple[str, ...]:
    """A heading or a question without its number, case, accents and punctuation."""
    return tuple(words_of(bare(unnumbered(text))))


def unnumbered(heading: str) -> str:
    return re.sub(r"^\d+[.)][.\d]* ", "", heading)


def wordings(text: str, language: str) -> list[tuple[str, ...]]:
    """Each wording that is left when padding is taken off either end."""
    words = wording(text)

    def padding(run: Iterable[str]) -> range:
        common = takewhile(COMMON_WORDS[language].__contains__, islice(run, MOST_PADDING))
        return range(len(list(common)) + 1)

    ends = [len(words) - count for count in padding(reversed(words))]
    return [words[start:end] for start in padding(words) for end in ends if start < end]


def language_of(text: str, usual: str = "") -> str:
    """The language with the most common words in it, which must be clearly more than `usual`'s."""
    words = set(words_of(bare(text))) if usual else words_of(bare(text))
    counts = {each: sum(word in COMMON_WORDS[each] for word in words) for each in COMMON_WORDS}
    best = max(counts, key=counts.__getitem__)
    return usual if usual and counts[best] < counts[usual] + 2 else best


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def bare(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
