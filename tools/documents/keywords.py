"""The words of a text that are worth searching for."""

import re
import unicodedata
import zlib

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

from tools.language import packs

COMMON_WORDS = packs.words_by_language("search.common_words")
GENERIC_WORDS = re.compile(rf"\b{packs.pattern('search.generic_words')}\b", re.I)


def terms(text: str, language: str) -> NDArray[np.uint32]:
    """A hash of the stem of each keyword, so that an index is a plain array."""
    common = COMMON_WORDS[language]
    keywords = [word for word in _words(GENERIC_WORDS.sub("", text)) if _bare(word) not in common]
    stems = Stemmer(language, 0).stemWords(keywords)  # one each time: they are not thread-safe
    return np.array([zlib.crc32(_bare(stem).encode()) for stem in stems], dtype=np.uint32)


def language_of(text: str) -> str:
    words = _words(_bare(text))
    return max(COMMON_WORDS, key=lambda each: sum(word in COMMON_WORDS[each] for word in words))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _bare(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
