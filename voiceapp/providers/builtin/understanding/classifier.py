"""Which of several labelled sets of examples a text belongs with.

It is kernel ridge regression. Two texts are alike if they mean the same (their embeddings) or are
spelt the same (their character n-grams, which know a shop's own words). Training is one linear
solve, so a tool added in the admin works on the next call. The constants were chosen on the
development sets of tests/benchmarks/understanding.py.
"""

import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tools.language import embedding, example_vectors
from tools.language.embedding import Vectors
from tools.spoken.words import fold
from voiceapp.providers.builtin.understanding import ridge
from voiceapp.providers.builtin.understanding.goods import Goods
from voiceapp.providers.builtin.understanding.typos import Speller

BUCKETS = 8192
GRAM_LENGTHS = (3, 4, 5)
# How near to a small set's examples another example must be to be dropped, and to become its own.
DROPPED_FROM = 0.38
ADOPTED_FROM = 0.5
HOLD_SHARE = 0.8  # a large set has nearer neighbours for its size alone, so they count for less
# The score that their examples aim at, where any other set's aim at 1.
SMALL_SET_TARGET = 1.8
BACKGROUND_TARGET = 0.9
KEPT_TEXTS = 2048  # every call reads the lessons again

Indices = NDArray[np.intp]
Name = TypeVar("Name")


class Classifier(Generic[Name]):
    def __init__(
        self,
        examples: Mapping[Name, Sequence[str]],
        language: str,
        *,
        background: Name,
        small_sets: Collection[Name],
    ) -> None:
        """`background` labels a sample of everything else. `small_sets` have few examples."""
        from scipy.sparse import csr_array  # here, as every command would wait 0.15 s for it

        self._language = language
        self._labels = list(examples)
        self._read = lru_cache(maxsize=KEPT_TEXTS)(self._tidied_and_embedded)
        groups = [[_tidy(text) for text in group] for group in examples.values()]
        self._speller = Speller(chain(*groups), language)
        self._goods = Goods(groups, language)
        groups = [self._goods.in_examples(group) for group in groups]
        texts = list(chain(*groups))
        meanings = np.concatenate([example_vectors.embedded(group, language) for group in groups])
        self._centre = meanings.mean(axis=0)
        meanings = _unit(meanings - self._centre)

        is_small = np.array([label in small_sets for label in self._labels])
        owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        kept, owners = _reassign(meanings, owners, is_small, self._labels.index(background))
        self._meanings = meanings[kept]

        found = [_example_grams(texts[index]) for index in kept]
        columns = np.concatenate(found)
        counts = np.bincount(columns, minlength=BUCKETS).astype(np.float32)
        self._rarity = np.log((1 + len(kept)) / (1 + counts)) + 1
        values = np.concatenate([_unit(self._rarity[row]) for row in found])
        starts = np.cumsum([0, *map(len, found)])
        grams = csr_array((values, columns, starts), shape=(len(kept), BUCKETS))

        targets = np.where(is_small, SMALL_SET_TARGET, 1).astype(np.float32)
        targets[self._labels.index(background)] = BACKGROUND_TARGET
        self._weights = ridge.weights_for(self._meanings, grams, np.diag(targets)[owners])
        self._gram_weights = (1 - ridge.MEANING_SHARE) * (grams.T @ self._weights)

    def scores(self, text: str) -> dict[Name, float]:
        """Each label's score, best first: about 1 for one of its examples, 0 if unrelated."""
        text, meaning = self._read(text)
        grams = _grams(text)
        scores = ridge.by_meaning(meaning, self._meanings) @ self._weights
        scores += _unit(self._rarity[grams]) @ self._gram_weights[grams]
        return {self._labels[index]: float(scores[index]) for index in np.argsort(-scores)}

    def meaning(self, text: str) -> Vectors:
        """A unit vector, to compare with another text's."""
        return self._read(text)[1]

    def likeness_to_examples(self, text: str) -> float:
        """The cosine of its meaning with that of the nearest."""
        return float((self._meanings @ self.meaning(text)).max())

    def _tidied_and_embedded(self, text: str) -> tuple[str, Vectors]:
        text = self._goods.in_turn(self._speller.corrected(_tidy(text)))
        return text, _unit(embedding.embed([text], self._language)[0] - self._centre)


def _reassign(
    meanings: Vectors, owners: Indices, is_small: NDArray[np.bool_], background: int
) -> tuple[Indices, Indices]:
    """Which examples to keep, and whose they are, once the small sets have taken those near them.

    A shop that adds a tool for opening hours cannot know that a ready-made tool, or the background,
    has examples about them, to which five of its own would lose. So an example gives way if it is
    about as near to a small set's as to the others of its own set.
    """
    claims = np.zeros((len(owners), len(is_small)), dtype=np.float32)
    hold = np.zeros(len(owners), dtype=np.float32)
    for label in np.unique(owners):
        own = meanings[owners == label]
        if is_small[label]:
            claims[:, label] = _nearest_two(meanings @ own.T)
        elif label != background:
            hold[owners == label] = _nearest_two(own @ own.T - np.eye(len(own)))
    claim, claimant = claims.max(axis=1), claims.argmax(axis=1)
    gives_way = ~is_small[owners] & (claim > HOLD_SHARE * hold) & (claim >= DROPPED_FROM)
    kept = np.flatnonzero(~gives_way | (claim >= ADOPTED_FROM))
    return kept, np.where(gives_way, claimant, owners)[kept]


def _nearest_two(likeness: Vectors) -> Vectors:
    return np.sort(likeness)[:, -2:].mean(axis=1)


def _tidy(text: str) -> str:
    """Without what differs between typing and speech, or between one order and the next."""
    text = re.sub(r"\b(?=[\w-]*\d{3})[\w-]+", "1234", text.lower().replace("’", "'"))
    return " ".join(re.findall(r"[\w']+", text))


def _grams(text: str) -> list[int]:
    line = " ".join(["", *map(fold, re.findall(r"\w+", text)), ""]).encode()
    grams = (line[at : at + size] for size in GRAM_LENGTHS for at in range(len(line) - size + 1))
    return list({zlib.crc32(gram) % BUCKETS for gram in grams})


@lru_cache(maxsize=16_384)
def _example_grams(text: str) -> NDArray[np.uint16]:
    """Remembered, since one changed tool means training on all the others' examples again."""
    return np.array(_grams(text), dtype=np.uint16)


def _unit(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
