"""Finding the passages that answer a question, by keyword and by meaning together.

Each process keeps the arrays of the collections that it searches, until a document changes.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from django.db.models import Count, Max, QuerySet
from numpy.typing import NDArray

from tools import embedding
from tools.documents.keywords import terms
from tools.hub import ModelMissing
from tools.models import Document, Embedding, Passage
from tools.text import opening, sentences

# A passage scores its cosine with the question, plus this much for having all its keywords.
KEYWORD_WEIGHT = 0.4
ANSWER_SCORE = 0.5  # below this, a passage is not an answer
ANSWER_SCORE_BY_KEYWORDS = 0.5 * KEYWORD_WEIGHT  # the same, where there are no vectors
OWN_LANGUAGE_BONUS = 0.2
_K1, _B = 1.2, 0.3  # BM25's constants; passages differ little in length

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Hit:
    source: str
    text: str
    section: str = ""
    gist: str = ""  # the sentence or two that answer


class _Shelf:
    """The passages of some documents in one language, with their vectors by one model."""

    def __init__(self, documents: QuerySet[Document], language: str, model: str) -> None:
        self.language = language
        documents = documents.filter(language=language)
        passages = Passage.objects.filter(document__in=documents).order_by("document_id", "pk")
        rows = list(passages.values_list("pk", "document_id", "terms"))
        self.ids = np.array([row[0] for row in rows])
        owners = np.array([row[1] for row in rows])
        lengths = np.array([len(row[2]) // 4 for row in rows], dtype=np.int32)
        self.damping = _K1 * (1 - _B + _B * lengths / max(1, lengths.sum() / max(1, len(rows))))
        every_term = np.frombuffer(b"".join(row[2] for row in rows), dtype=np.uint32)
        order = every_term.argsort()
        self.terms = every_term[order]
        self.holders = np.repeat(np.arange(len(rows), dtype=np.int32), lengths)[order]
        self.vectors = np.zeros((len(rows), embedding.DIMENSIONS), dtype=np.float32)
        stored = Embedding.objects.filter(document__in=documents, model=model)
        for document_id, blob in stored.values_list("document_id", "vectors").iterator(100):
            first, last = np.searchsorted(owners, [document_id, document_id + 1])
            vectors = np.frombuffer(blob, dtype=np.float32).reshape(-1, embedding.DIMENSIONS)
            if len(vectors) == last - first:  # unless it was indexed again between our queries
                self.vectors[first:last] = vectors

    def answers(self, query: str, vector: Scores, most: int) -> list[tuple[float, int]]:
        """The score and key of the best passages that are good enough."""
        meaning = self.vectors @ vector
        scores = meaning + KEYWORD_WEIGHT * self._keywords(query)
        (good,) = np.nonzero(scores >= np.where(meaning, ANSWER_SCORE, ANSWER_SCORE_BY_KEYWORDS))
        best = good[np.argsort(-scores[good], kind="stable")[:most]]
        return list(zip(scores[best].tolist(), self.ids[best].tolist(), strict=True))

    def _keywords(self, query: str) -> Scores:
        """BM25, scaled so that 1 is a passage with each of the question's keywords once."""
        scores = np.zeros(len(self.ids), dtype=np.float32)
        whole = 0.0
        for term in np.unique(terms(query, self.language)):
            span = slice(self.terms.searchsorted(term), self.terms.searchsorted(term, "right"))
            holders, counts = np.unique(self.holders[span], return_counts=True)
            rarity = np.log1p((len(self.ids) + 1) / (len(holders) + 1))
            scores[holders] += rarity * counts * (_K1 + 1) / (counts + self.damping[holders])
            whole += rarity
        return scores / (whole or 1)


_shelves: dict[tuple[str, ...], tuple[object, list[_Shelf]]] = {}
_loading = threading.Lock()


def search(query: str, language: str, collections: Sequence[str], most: int) -> list[Hit]:
    """The best passages first, and none if nothing answers the question."""
    if not (shelves := _shelves_of(collections, embedding.model_id(language))):
        return []
    (vector,) = _embed([query], language)
    ranked = sorted(
        (-score - OWN_LANGUAGE_BONUS * (shelf.language == language), key)
        for shelf in shelves
        for score, key in shelf.answers(query, vector, most)
    )
    keys = [key for _score, key in ranked[:most]]
    rows = Passage.objects.filter(pk__in=keys).values_list(
        "pk", "document__title", "text", "heading"
    )
    return [
        Hit(title, text, heading, gist=_gist(text, vector, language) if key == keys[0] else "")
        for key, title, text, heading in sorted(rows, key=lambda row: keys.index(row[0]))
    ]


def _shelves_of(collections: Sequence[str], model: str) -> list[_Shelf]:
    documents = Document.objects.filter(collection__name__in=collections)
    version = documents.aggregate(Count("pk"), Max("changed_at"))
    key = (model, *collections)
    with _loading:
        if key not in _shelves or _shelves[key][0] != version:
            languages = set(documents.values_list("language", flat=True))
            _shelves[key] = version, [_Shelf(documents, each, model) for each in languages]
        return _shelves[key][1]


def _gist(text: str, question: Scores, language: str) -> str:
    """The sentence nearest to the question, with the one after it, or before it if it is last."""
    parts = sentences(text)
    if len(parts) > 2:
        best = int(np.argmax(_embed(parts, language) @ question))
        with_previous = " ".join(parts[-2:])
        text = " ".join(parts[best:])
        if best == len(parts) - 1 and opening(with_previous) == with_previous:
            return with_previous
        return opening(text)
    return text


def _embed(texts: list[str], language: str) -> Scores:
    with suppress(ModelMissing):
        return embedding.embed(texts, language)
    return np.zeros((len(texts), embedding.DIMENSIONS), dtype=np.float32)
