"""The words of a text that are worth searching for."""

import re
import unicodedata
import zlib

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

# Grammar, and the padding of a spoken question. They are written without accents.
_COMMON = {
    "en": """a about actually after all also am an and any anything are as at be been but by can
    could d did do does don for from get got had has have hello hey hi how i if in into is it its
    just know like ll long m many may me much must my need no not of ok okay on one or our please
    question re s shall should so some something t tell than thank thanks that the their them then
    there these they this to uh um us ve want was we well were what when where which who why will
    with wondering would you your""",
    "fr": """a ai aimerais alors as au aux avec avez avoir avons bonjour c ca ce ces cet cette
    combien comment d dans de des dire dois doit donc du dure elle elles en est et etes etre euh
    faire faites faut il ils j je l la le les leur lui m ma mais me merci mes moi mon n ne nos
    notre nous on ont ou par pas peut peuvent peux plait possible pour pourquoi pouvez puis qu
    quand que quel quelle quelles quels question qui quoi s sa savoir se ses si son sont suis sur t
    temps tous tout un une veux voudrais vos votre vous y""",
}
# These would make a question about any policy resemble every other policy.
GENERIC_WORDS = re.compile(r"\b(polic(y|ies)|politiques?)\b", re.I)
COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}


def terms(text: str, language: str) -> NDArray[np.uint32]:
    """A hash of the stem of each telling word, so that an index is a plain array."""
    common = COMMON_WORDS[language]
    telling = [word for word in _words(GENERIC_WORDS.sub("", text)) if _bare(word) not in common]
    stems = Stemmer(language, 0).stemWords(telling)  # one each time: they are not thread-safe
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
