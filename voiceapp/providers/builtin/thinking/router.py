"""Which of several labelled sets of examples a text belongs with.

It is kernel ridge regression. Two texts are alike if they mean the same (their embeddings) or are
spelt the same (their character n-grams, which survive typos and know a shop's own words). Training
is one linear solve, so a tool added in the admin works on the next call.
"""

import hashlib
import re
import tempfile
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from django.conf import settings

from tools import embedding
from tools.embedding import Vectors
from tools.spoken.words import fold

BUCKETS = 8192
GRAM_LENGTHS = (3, 4, 5)
MEANING_SHARE = 0.6
SHARPNESS = 2.0
RIDGE = 0.15
# A set this small is made to count as much as if it were this large.
FAIR_SIZE = 25
# An example gives way to a small set's example that is at least this close in meaning.
SAME_MEANING = 0.6
WORD = re.compile(r"[^\W\d_]+")


class Router:
    def __init__(self, examples: Mapping[str, Sequence[str]], language: str) -> None:
        self.language = language
        self.labels = list(examples)
        groups = [[_tidy(text) for text in group] for group in examples.values()]
        texts = [text for group in groups for text in group]
        owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        self._vocabulary = Counter(word for text in texts for word in WORD.findall(text))
        self._meanings = np.concatenate([_embedded(group, language) for group in groups])

        grams = np.zeros((len(texts), BUCKETS), dtype=np.float32)
        for row, text in enumerate(texts):
            grams[row, _grams(text)] = 1
        self._rarity = np.log((1 + len(texts)) / (1 + grams.sum(axis=0))) + 1
        grams *= self._rarity
        grams /= np.linalg.norm(grams, axis=1, keepdims=True).clip(1e-9)

        kernel = MEANING_SHARE * self._closeness(self._meanings)
        kernel += (1 - MEANING_SHARE) * (grams @ grams.T)
        kernel[np.diag_indices_from(kernel)] += RIDGE
        self._weights = np.linalg.solve(kernel, np.eye(len(groups), dtype=np.float32)[owners])
        self._gram_weights = grams.T @ self._weights

    def scores(self, text: str) -> dict[str, float]:
        """Each label's score, best first: about 1 for one of its examples, and 0 for a stranger."""
        text = WORD.sub(lambda word: self._respelt(word[0]), _tidy(text))
        by_meaning = self._closeness(embedding.embed([text], self.language))[0] @ self._weights
        grams = _grams(text)
        rarity = self._rarity[grams]
        by_spelling = rarity @ self._gram_weights[grams] / (np.linalg.norm(rarity) or 1)
        scores = MEANING_SHARE * by_meaning + (1 - MEANING_SHARE) * by_spelling
        return {self.labels[index]: float(scores[index]) for index in np.argsort(-scores)}

    def _closeness(self, meanings: Vectors) -> Vectors:
        return np.exp(SHARPNESS * (meanings @ self._meanings.T - 1))

    def _respelt(self, word: str) -> str:
        return word


def _tidy(text: str) -> str:
    """Without what differs between typing and speech, or between one order and the next."""
    text = re.sub(r"[\w#-]*\d{3}[\w-]*", "1234", text.lower().replace("’", "'"))
    return " ".join(re.findall(r"[\w']+", text))


def _grams(text: str) -> list[int]:
    line = f" {' '.join(fold(word) for word in text.replace(chr(39), ' ').split())} ".encode()
    grams = (line[at : at + size] for size in GRAM_LENGTHS for at in range(len(line) - size + 1))
    return list({zlib.crc32(gram) % BUCKETS for gram in grams})


def _embedded(texts: list[str], language: str) -> Vectors:
    """Kept on disk, since a thousand examples take seconds and seldom change."""
    key = hashlib.sha256("\n".join([embedding.model_id(language), *texts]).encode()).hexdigest()
    path = settings.MODELS_DIR / "examples" / f"{key}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        vectors = embedding.embed(texts, language)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            np.save(draft, vectors)
        Path(draft.name).replace(path)
    return np.load(path)
