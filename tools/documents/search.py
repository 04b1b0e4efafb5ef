"""Finding the passages that answer a question, by keyword and by meaning together.

Each process keeps the arrays of the collections that it searches, until a document changes.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from django.db.models import Count, Max, QuerySet
from numpy.typing import NDArray

from tools.definitions.spec import Knows
from tools.documents import excerpt
from tools.documents.keywords import GENERIC_WORDS, terms
from tools.language import embedding
from tools.language.model_files import ModelMissing
from tools.models import Document, Embedding, Passage

# A passage scores its cosine with the question, plus this much for having all its keywords.
KEYWORD_WEIGHT = 0.35
ANSWER_SCORE = 0.43  # below this, a passage is not an answer
ANSWER_SCORE_BY_KEYWORDS = 0.2 * KEYWORD_WEIGHT  # the same, where there are no vectors
SURE_SCORE = 0.52  # below this, it must also be near the question's words that it lacks
NEAR_THE_REST = 0.25
OWN_LANGUAGE_BONUS = 0.2
OVERVIEW_PASSAGES = 6
_K1, _B = 1.2, 0.3  # BM25's constants; passages differ little in length

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Hit:
    source: str
    text: str
    section: str = ""
    excerpt: str = ""  # the sentence or two that answer


class _Index:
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
        # Squared, as half the keywords is often another subject: gift cards, for gift wrapping.
        scores = meaning + KEYWORD_WEIGHT * np.minimum(self._keywords(query), 1) ** 2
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


_indexes: dict[tuple[str, ...], tuple[object, list[_Index]]] = {}
_loading = threading.Lock()


def search(query: str, language: str, collections: Sequence[str], most: int) -> list[Hit]:
    """The best passages first, and none if nothing answers the question."""
    if not (indexes := _indexes_of(collections, embedding.model_id(language))):
        return []
    (vector,) = _embed([GENERIC_WORDS.sub("", query)], language)
    ranked = sorted(
        (-score - OWN_LANGUAGE_BONUS * (index.language == language), key, score)
        for index in indexes
        for score, key in index.answers(query, vector, most)
    )
    scores = {key: score for _rank, key, score in ranked[:most]}
    found = Passage.objects.select_related("document").defer("document__content").in_bulk(scores)
    if not (passages := [found[key] for key in scores if key in found]):
        return []
    best = passages[0]
    if scores[best.pk] < SURE_SCORE and _misses_the_point(best, query, language):
        return []
    if section := _section_named(query, best):
        number, words = excerpt.overview([each.text for each in section[:OVERVIEW_PASSAGES]])
        passages = list(dict.fromkeys([section[number], *passages]))[:most]
    else:
        words = excerpt.nearest(best.text, query, lambda parts: _embed(parts, language) @ vector)
    first, *others = (Hit(each.document.title, each.text, each.heading) for each in passages)
    return [replace(first, excerpt=words), *others]


def knows(query: str, language: str, collections: Sequence[str]) -> Knows:
    if not (hits := search(query, language, collections, 1)):
        return Knows.NOT_AT_ALL
    asked, heading = (set(terms(text, language).tolist()) for text in (query, hits[0].section))
    return Knows.SURELY if asked and asked == heading else Knows.PROBABLY


def _misses_the_point(passage: Passage, query: str, language: str) -> bool:
    """Whether it shares a word and no more, as one on gift cards does with "gift wrapping"."""
    own = np.frombuffer(passage.terms, dtype=np.uint32)
    telling = {word: stems for word in query.split() if len(stems := terms(word, language))}
    lacked = [word for word, stems in telling.items() if not np.isin(stems, own).all()]
    if len(lacked) in (0, len(telling)):
        return False
    rest, whole = _embed([" ".join(lacked), f"{passage.heading}: {passage.text}"], language)
    return bool(rest.any() and rest @ whole < NEAR_THE_REST)


def _section_named(query: str, best: Passage) -> list[Passage]:
    """The passages on a subject, if the question does no more than name a title or a heading."""
    document = best.document

    def words(*texts: str) -> set[int]:
        return set(terms(" ".join(texts), document.language).tolist())

    passages = document.passages.order_by("pk")
    start = list(passages[:30])
    if not (asked := words(query)) or not start:
        return []
    # A first heading that alone says "policy" is the document's real title.
    policies = {each.heading for each in start if GENERIC_WORDS.search(each.heading)}
    if asked == words(document.title) or (
        policies == {start[0].heading} and asked <= words(*policies)
    ):
        return start
    if asked <= words(document.title, start[0].heading):
        return [each for each in start if asked <= words(each.heading, each.text)]
    return list(passages.filter(heading=best.heading)[:30]) if asked <= words(best.heading) else []


def _indexes_of(collections: Sequence[str], model: str) -> list[_Index]:
    documents = Document.objects.filter(collection__name__in=collections)
    version = documents.aggregate(Count("pk"), Max("changed_at"))
    key = (model, *collections)
    with _loading:
        if key not in _indexes or _indexes[key][0] != version:
            languages = set(documents.values_list("language", flat=True))
            _indexes[key] = version, [_Index(documents, each, model) for each in languages]
        return _indexes[key][1]


def _embed(texts: list[str], language: str) -> Scores:
    with suppress(ModelMissing):
        return embedding.embed(texts, language)
    return np.zeros((len(texts), embedding.DIMENSIONS), dtype=np.float32)
