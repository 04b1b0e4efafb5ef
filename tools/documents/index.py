"""A collection's passages in one language, as arrays to score a question against.

Each process keeps those of the collections that it searches, until a document changes.
"""

import threading
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from django.db.models import Count, Max, QuerySet
from django.db.models.functions import Length

from tools.documents import subjects
from tools.documents.keywords import terms, wording
from tools.documents.subjects import Cover
from tools.language import embedding
from tools.language.embedding import Vectors
from tools.language.sentences import sentences
from tools.models import Document, Embedding, Passage

CANDIDATES = 60  # the passages nearest to a subject, which are read to see if they cover it
CAPTION_CHARS = 25
_K1, _B = 1.2, 0.3  # BM25's constants; passages differ little in length


class Index:
    """A row for each passage, in the documents' order. A section is a run under one heading."""

    def __init__(self, documents: QuerySet[Document], language: str) -> None:
        self.language = language
        passages = Passage.objects.filter(document__in=documents).order_by("document_id", "pk")
        columns = ("pk", "document_id", "heading", "terms", "language", Length("text"))
        every = list(passages.values_list(*columns))
        kept = np.array([row[4] == language for row in every], dtype=bool)
        rows = [row for row in every if row[4] == language]
        self.ids: list[int] = [row[0] for row in rows]
        self.headings: list[str] = [row[2] for row in rows]
        self.captions = np.array([row[5] <= CAPTION_CHARS for row in rows])
        self._load_terms([row[3] for row in rows])
        self._load_vectors(documents, np.array([row[1] for row in every]), kept)
        self.sections: list[range] = []  # of each row
        self.headed: dict[tuple[str, ...], list[int]] = defaultdict(list)  # sections' first rows
        for (_document, heading), run in groupby(row[1:3] for row in rows):
            section = range(len(self.sections), len(self.sections) + len(list(run)))
            self.sections += [section] * len(section)
            self.headed[wording(heading)].append(section.start)
        self._covers: dict[subjects.Subject, list[Cover]] = {}

    def keywords(self, query: str) -> Vectors:
        """BM25, scaled so that 1 is a passage with each of the question's keywords once."""
        scores = np.zeros(len(self.ids), dtype=np.float32)
        whole = 0.0
        for term in np.unique(terms(query, self.language)):
            span = slice(self.terms.searchsorted(term), self.terms.searchsorted(term, "right"))
            holders, counts = np.unique(self.holders[span], return_counts=True)
            rarity = np.log1p((len(self.ids) + 1) / (len(holders) + 1))
            scores[holders] += rarity * counts * (_K1 + 1) / (counts + self.damping[holders])
            whole += rarity
        return np.minimum(scores / (whole or 1), 1)

    def keywords_of(self, row: int) -> set[int]:
        return set(self.terms[self.holders == row].tolist())

    def covers(self, subject: subjects.Subject) -> list[Cover]:
        if subject not in self._covers:
            rows = sorted(np.argsort(-(self.vectors @ subject.centre))[:CANDIDATES].tolist())
            self._covers[subject] = [
                cover
                for row, passage in self.passages(rows).items()
                for cover in self._covers_in(row, passage.text, subject)
            ]
        return self._covers[subject]

    def passages(self, rows: Sequence[int]) -> dict[int, Passage]:
        """By row, without any that was removed since."""
        stored = Passage.objects.select_related("document").defer("document__content")
        found = stored.in_bulk([self.ids[row] for row in rows])
        return {row: found[self.ids[row]] for row in rows if self.ids[row] in found}

    def _covers_in(self, row: int, text: str, subject: subjects.Subject) -> list[Cover]:
        heading, parts = self.headings[row], sentences(text)
        fits = [subject.fit(heading, sentence) for sentence in parts]
        # The answer to a FAQ's question on the subject need not repeat any of its words.
        if row in self.questions and not any(fits):
            fits[0] = 0.9 * subjects.raises(heading, self.questions[row], subject, self.language)
        question = heading if heading.endswith("?") else ""
        return [Cover(row, at, parts[at], fit, question) for at, fit in enumerate(fits) if fit]

    def _load_terms(self, blobs: list[bytes]) -> None:
        lengths = np.array([len(blob) // 4 for blob in blobs], dtype=np.int32)
        average = max(1, lengths.sum() / max(1, len(blobs)))
        self.damping = _K1 * (1 - _B + _B * lengths / average)
        every_term = np.frombuffer(b"".join(blobs), dtype=np.uint32)
        order = every_term.argsort()
        self.terms = every_term[order]
        self.holders = np.repeat(np.arange(len(blobs), dtype=np.int32), lengths)[order]

    def _load_vectors(
        self, documents: QuerySet[Document], owners: np.ndarray, kept: np.ndarray
    ) -> None:
        """`owners` and `kept` have an entry for each passage, in whatever language."""
        rows = np.cumsum([0, *kept])
        self.vectors = np.zeros((rows[-1], embedding.DIMENSIONS), dtype=np.float32)
        self.questions: dict[int, Vectors] = {}  # of each FAQ question, by its answer's first row
        stored = Embedding.objects.filter(
            document__in=documents, model=embedding.model_id(self.language)
        )
        for each in stored.iterator(100):
            first, last = np.searchsorted(owners, [each.document_id, each.document_id + 1])
            vectors = _vectors(each.vectors)
            if len(vectors) != last - first:  # it was indexed again between our queries
                continue
            self.vectors[rows[first] : rows[last]] = vectors[kept[first:last]]
            for place, vector in zip(each.answers, _vectors(each.questions), strict=True):
                if kept[first + place]:
                    self.questions[int(rows[first + place])] = vector
        self.question_vectors = _vectors(b"".join(map(bytes, self.questions.values())))


_indexes: dict[tuple[str, ...], tuple[object, Index]] = {}
_loading = threading.Lock()


def answering(collections: Sequence[str]) -> QuerySet[Document]:
    """The demo's documents count only until one of the shop's own can answer."""
    documents = Document.objects.filter(collection__name__in=collections)
    own = documents.filter(is_demo=False)
    return own if Passage.objects.filter(document__in=own).exists() else documents


def index_of(collections: Sequence[str], language: str) -> Index:
    documents = Document.objects.filter(collection__name__in=collections)
    version = documents.aggregate(Count("pk"), Max("changed_at"))
    key = (language, *collections)
    with _loading:
        if key not in _indexes or _indexes[key][0] != version:
            _indexes[key] = version, Index(answering(collections), language)
        return _indexes[key][1]


def _vectors(blob: bytes | memoryview) -> Vectors:
    return np.frombuffer(blob, dtype=np.float32).reshape(-1, embedding.DIMENSIONS)
