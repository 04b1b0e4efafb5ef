"""The answers that staff have taught: typed ones, and passages attached to a question.

A lesson's own question always gets its answer. Another wording gets it if it is near enough, and
nearer than it is to what the documents would answer.
"""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from tools import lessons
from tools.documents import excerpt, search
from tools.documents.index import index_of
from tools.documents.keywords import keywords, telling, wording
from tools.language import packs
from tools.language.embedding import Vectors
from tools.models import Lesson, Passage

SAME_PASSAGE = 60  # of 100, for the text of a passage in a new version of its document
CANDIDATES = 8
SYNONYMS = 0.7  # with no keyword in common, two questions may be alike only in their grammar
SUBSTITUTION_COST = 1.3  # times the meaning that goes with the lesson's words that are replaced


class _Text(NamedTuple):
    words: tuple[str, ...]
    named: frozenset[int]  # its keywords that name a subject
    vector: Vectors


def answer(query: str, language: str, tool: str, collections: Sequence[str]) -> search.Hit | None:
    language = packs.supported(language)
    if not (taught := _answers_of(tool, language)):
        return None
    scores = {question: _score(query, question, taught[question]) for question in taught}
    best = max(reversed(scores), key=scores.__getitem__)
    score = scores[best]
    is_better = score == np.inf or (score and score > search.score(query, language, collections))
    return hit_of(taught[best], collections) if is_better else None


def related(query: str, language: str, tool: str, collections: Sequence[str]) -> search.Hit | None:
    """Not sure enough to be said, but a language model may see that it answers."""
    language = packs.supported(language)
    taught = _answers_of(tool, language)
    meanings = {question: _meaning(query, question, lesson) for question, lesson in taught.items()}
    best = max(meanings, key=meanings.__getitem__, default=None)
    if not best or meanings[best] < packs.read(language, "search.lesson_score"):
        return None
    hit = hit_of(taught[best], collections)
    return hit and replace(hit, excerpt="")


def hit_of(lesson: Lesson, collections: Sequence[str]) -> search.Hit | None:
    """What a lesson answers now. A passage that is gone answers nothing."""
    if lesson.answer:
        return search.Hit("", lesson.answer, lesson.questions[0], lesson.answer, titled=False)
    passage = passage_of(lesson, collections)
    return search.hit_of(passage, excerpt.reply([passage.text])) if passage else None


def passage_of(lesson: Lesson, collections: Sequence[str]) -> Passage | None:
    """As it reads today: the one most like it, or else the only one under its heading."""
    index = index_of(collections, lesson.language)
    if not (lesson.passage and index.ids):
        return None
    starts = index.headed.get(wording(lesson.heading), []) if lesson.heading else []
    headed = [row for start in starts for row in index.sections[start]]
    alike = np.argsort(-index.keywords(lesson.passage))[:CANDIDATES].tolist()
    passages = index.passages([*headed, *alike])
    likeness = {row: fuzz.ratio(each.text, lesson.passage) for row, each in passages.items()}
    row = max(likeness, key=likeness.__getitem__, default=None)
    if row is not None and likeness[row] >= SAME_PASSAGE:
        return passages[row]
    return passages.get(headed[0]) if len(headed) == 1 else None


def _answers_of(tool: str, language: str) -> dict[str, Lesson]:
    return {q: lesson for q, lesson in lessons.by_question(language).items() if lesson.tool == tool}


def _score(query: str, question: str, lesson: Lesson) -> float:
    """As a passage is scored. It is 0 for another question, and infinite for the same one."""
    language = lesson.language
    asked, taught = _read(query, language), _read(question, language)
    if asked.words == taught.words:
        return np.inf
    if not asked.named:
        return 0
    if not asked.vector.any():
        return search.KEYWORD_WEIGHT * (asked.named == taught.named)
    meaning, whole = _meaning(query, question, lesson), _with_answer(question, lesson)
    if (spare := meaning - packs.read(language, "search.lesson_score")) < 0:
        return 0
    added, dropped = keywords(query, language) - whole.named, taught.named - asked.named
    shared = len(asked.named & whole.named) / len(asked.named)
    if added and dropped:
        # "Oven" in place of "dishwasher" makes another question, and "ship" for "deliver" does not.
        new = _vector_of_words(query, added, language)
        gone = _vector_of_words(question, dropped, language)
        lost = taught.vector @ gone - max(asked.vector @ gone, new @ gone)
        if spare < SUBSTITUTION_COST * lost or (not shared and new @ gone < SYNONYMS):
            return 0
    return meaning + search.KEYWORD_WEIGHT * shared**2


def _meaning(query: str, question: str, lesson: Lesson) -> float:
    taught = [_read(question, lesson.language).vector, _with_answer(question, lesson).vector]
    return float(np.max(taught @ _read(query, lesson.language).vector))


def _with_answer(question: str, lesson: Lesson) -> _Text:
    return _read(f"{question} {lesson.answer or lesson.passage}", lesson.language)


def _vector_of_words(text: str, kept: Set[int], language: str) -> Vectors:
    words = (word for word in text.split() if keywords(word, language) & kept)
    return search.vector_of(" ".join(words), language)


def _read(text: str, language: str) -> _Text:
    return _Text(*_words(text, language), search.vector_of(text, language))


@lru_cache(maxsize=search.KEPT_VECTORS)
def _words(text: str, language: str) -> tuple[tuple[str, ...], frozenset[int]]:
    return wording(text), frozenset(keywords(telling(text, language), language))
