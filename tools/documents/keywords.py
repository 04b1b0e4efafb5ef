"""The words of a text that are worth searching for."""

import re
import unicodedata
import zlib

import numpy as np
from numpy.typing import NDArray

# Grammar, and the padding of a spoken question. They are written without accents.
_COMMON = {
    "en": """a about actually after all also am an and any anything are as at be been but by can
    could d did do does don for from get got had has have hello hey hi how i if in into is it its
    just know like ll m many may me much must my need no not of ok okay on one or our please
    question re s shall should so some something t tell than thank thanks that the their them then
    there these they this to uh um us ve want was we well were what when where which who why will
    with wondering would you your""",
    "fr": """a ai aimerais alors as au aux avec avez avoir avons bonjour c ca ce ces cet cette
    combien comment d dans de des dire dois doit donc du elle elles en est et etes etre euh faire
    faites faut il ils j je l la le les leur lui m ma mais me merci mes moi mon n ne nos notre nous
    on ont ou par pas peut peuvent peux plait possible pour pourquoi pouvez puis qu quand que quel
    quelle quelles quels question qui quoi s sa savoir se ses si son sont suis sur t tous tout un
    une veux voudrais vos votre vous y""",
}
COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}


def terms(text: str, language: str) -> NDArray[np.uint32]:
    """A hash of the stem of each telling word, so that an index is a plain array."""
    common = COMMON_WORDS.get(language, frozenset())
    stems = [word.rstrip("s")[:5] for word in _words(text) if word not in common]
    return np.array([zlib.crc32(stem.encode()) for stem in stems], dtype=np.uint32)


def language_of(text: str) -> str:
    words = _words(text)
    return max(COMMON_WORDS, key=lambda each: sum(word in COMMON_WORDS[each] for word in words))


def _words(text: str) -> list[str]:
    bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"[^\W_]+", bare)
