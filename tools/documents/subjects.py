"""A shop's usual subjects: which one a question is on, and which sentences answer it.

Vectors tell what a text is about, but not a rule from its neighbour: the days allowed for a return
from the days that a refund takes. So the packs give each subject many ways of asking, and patterns
for a question that names it and for a sentence that answers.
"""

import re
import threading
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tools.documents.keywords import HOW_LONG, keywords
from tools.language import example_vectors, goods, packs
from tools.language.embedding import Vectors

# A way of asking scores its cosine with the question, plus this much for having its keywords.
KEYWORD_WEIGHT = 0.35
UNKNOWN_WORD_WEIGHT = 0.5  # a keyword of one subject alone weighs 1
CLEAR_SCORE = 0.9
RAISED_SCORE = 0.8  # for a FAQ's own question
CLEAR_LEAD = 0.08  # over the questions that no document answers, or that are on no subject
SPECIAL = re.compile(rf"\b{packs.pattern('search.special')}\b", re.I)  # a way of delivering
_TIME_CUE = -1  # no keyword's hash


@dataclass(frozen=True, eq=False)
class Subject:
    centre: Vectors  # of the ways of asking
    names: re.Pattern[str]
    about: re.Pattern[str]
    says: tuple[re.Pattern[str], ...]
    unless: re.Pattern[str]
    by_service: bool
    excepts: str  # the name of the subject to whose rule it makes exceptions

    def fit(self, heading: str, sentence: str) -> float:
        """How well a sentence answers, from 0 for not at all to 1."""
        headed, named = self.about.search(heading), self.about.search(sentence)
        is_broad = headed and not heading.endswith("?")  # as "Delivery and returns" is
        neighbour = self.unless.search(sentence) or (self.unless.search(heading) and not is_broad)
        if neighbour or not (headed or named):
            return 0
        places = (place for place, each in enumerate(self.says, 1) if each.search(sentence))
        return (1 if named else 0.8) / next(places, np.inf)


@dataclass(frozen=True)
class Cover:
    """A sentence that answers a subject."""

    row: int  # of its passage, in an index
    place: int  # among the sentences of its passage
    sentence: str
    fit: float
    question: str  # that it answers, in a FAQ

    @property
    def in_full(self) -> str:
        """An answer of "Yes, for $20" is on Canada if its question is."""
        return f"{self.question} {self.sentence}"


@dataclass(frozen=True)
class Asked:
    subject: Subject
    clearly: bool
    is_strict: bool  # if nothing covers the subject, a near passage is on a neighbouring rule
    particulars: set[int]  # the question's keywords that are not general: "helmet"


class _Table:
    def __init__(self, language: str) -> None:
        self.language = language
        written = packs.read(language, "subjects.subjects")
        groups = [_questions(each["asks"]) for each in written.values()]
        groups.append(_questions(packs.read(language, "subjects.others")))
        questions = [question for group in groups for question in group]
        self.vectors = example_vectors.embedded(questions, language)
        self.starts = np.cumsum([0, *map(len, groups[:-1])])
        self.keywords = [_cues(each, language) for each in questions]
        counts = Counter(word for group in groups for word in _cues(" ".join(group), language))
        self.weights = {word: count**-0.5 for word, count in counts.items()}
        some_goods = keywords(" ".join(goods.listed("goods", language)), language)
        self.general_words = counts.keys() - some_goods
        vectors = np.split(self.vectors, self.starts[1:])
        self.subjects = [
            self._subject(*each) for each in zip(written.values(), vectors, strict=False)
        ]
        self.answerable = np.array(["names" in each for each in written.values()] + [False])

    def scores(self, question: str, vector: Vectors) -> Vectors:
        """For each subject, and last for none. One that the question does not name scores 0."""
        own = _cues(question, self.language)
        whole = sum(self.weights.get(word, UNKNOWN_WORD_WEIGHT) for word in own) or 1
        shared = np.array(
            [sum(map(self.weights.__getitem__, own & each)) for each in self.keywords]
        )
        each_way = self.vectors @ vector + KEYWORD_WEIGHT * shared / whole
        named = [bool(each.names.search(question)) for each in self.subjects]
        return np.maximum.reduceat(each_way, self.starts) * [*named, True]

    def _subject(self, written: dict[str, Any], vectors: Vectors) -> Subject:
        names, about, unless = (
            self._pattern(written.get(key, "")) for key in ("names", "about", "unless")
        )
        says = tuple(map(self._pattern, written.get("says", ())))
        by_service, excepts = "by_service" in written, written.get("excepts", "")
        return Subject(vectors.mean(axis=0), names, about, says, unless, by_service, excepts)

    def _pattern(self, written: str) -> re.Pattern[str]:
        parts = packs.read(self.language, "subjects.parts")
        whole = re.sub(r"<(\w+)>", lambda name: parts[name[1]], written)
        return re.compile(rf"\b(?:{whole})", re.I)


_tables, _loading = cache(_Table), threading.Lock()


def _table(language: str) -> _Table:
    """Calls that start together must share one, since a subject is known by its place in it."""
    with _loading:
        return _tables(language)


def asked(question: str, vector: Vectors, language: str) -> Asked | None:
    """The subject of a question, if it is a usual one. With no vector, none can be told."""
    if not vector.any():
        return None
    table = _table(language)
    scores = table.scores(question, vector)
    best = int(np.argmax(scores))
    if best == len(table.subjects) or scores[best] < packs.read(language, "search.subject_score"):
        return None
    clearly = scores[best] >= max(CLEAR_SCORE, scores[~table.answerable].max() + CLEAR_LEAD)
    particulars = keywords(question, language) - table.general_words
    subject = table.subjects[best]
    return Asked(
        subject, bool(clearly), bool(subject.says) or not table.answerable[best], particulars
    )


def named(name: str, language: str) -> Subject:
    names = list(packs.read(language, "subjects.subjects"))
    return _table(language).subjects[names.index(name)]


def rule_and_exceptions(subject: Subject, language: str) -> tuple[Subject, Subject] | None:
    """If the subject is either."""
    pairs = ((named(e.excepts, language), e) for e in _table(language).subjects if e.excepts)
    return next((pair for pair in pairs if subject in pair), None)


def is_general(phrase: str, language: str) -> bool:
    """Any shop may be asked about it, as about "parcel" or "gift wrapping"."""
    return keywords(phrase, language) <= _table(language).general_words


def in_general(question: str, language: str) -> str:
    """Without the words that are particular to one shop or caller."""
    return " ".join(word for word in question.split() if is_general(word, language))


def raises(question: str, vector: Vectors, subject: Subject, language: str) -> bool:
    """Whether a FAQ's question is on a subject. There, "my refund" is anyone's."""
    table = _table(language)
    scores = table.scores(question, vector) * table.answerable
    return bool(scores[table.subjects.index(subject)] >= max(RAISED_SCORE, scores.max()))


def _cues(question: str, language: str) -> set[int]:
    """Its keywords, and whether it asks for a time, which is said in common words."""
    return keywords(question, language) | ({_TIME_CUE} if HOW_LONG.search(question) else set())


def _questions(written: str) -> list[str]:
    return re.split(r"\n| \| ", written.strip())
