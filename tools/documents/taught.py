"""The answers that staff have taught: typed ones, and passages attached to a question.

A lesson's own question always gets its answer, and so do other words for it that the documents do
not have as theirs. A question that is only near gets it without its yes or no, unless the documents
have a nearer answer. So does a broader one, if they have none.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np
from rapidfuzz import fuzz

from tools import lessons
from tools.documents import excerpt, search
from tools.documents.excerpt import without_yes
from tools.documents.index import index_of
from tools.documents.keywords import wording
from tools.documents.likeness import Comparison, Likeness
from tools.documents.question import KEYWORD_WEIGHT
from tools.language import packs
from tools.models import Lesson, Passage

SAME_PASSAGE = 60  # of 100, for the text of a passage in a new version of its document
CANDIDATES = 8


def answer(query: str, language: str, tool: str, collections: Sequence[str]) -> search.Hit | None:
    language = packs.supported(language)
    taught, words = _answers_of(tool, language), wording(query)
    if own := next((each for question, each in taught.items() if wording(question) == words), None):
        return hit_of(own, collections)
    alike = [
        (like, compared.meaning(), place, lesson)
        for place, (compared, lesson) in enumerate(_compared(query, taught))
        if (like := compared.likeness())
    ]
    if not alike:
        return None
    like, meaning, _place, lesson = max(alike)
    rival = search.score(query, language, collections)
    if like is Likeness.SAME:
        return hit_of(lesson, collections) if rival < np.inf else None
    is_best = meaning + KEYWORD_WEIGHT > rival if like is Likeness.NEAR else not rival
    hit = hit_of(lesson, collections) if is_best else None
    return hit and replace(hit, text=without_yes(hit.text), excerpt=without_yes(hit.excerpt))


def related(query: str, language: str, tool: str, collections: Sequence[str]) -> search.Hit | None:
    """Not sure enough to be said, but a language model may see that it answers."""
    language = packs.supported(language)
    compared = _compared(query, _answers_of(tool, language))
    meanings = [(each.meaning(), lesson) for each, lesson in compared]
    meaning, lesson = max(meanings, key=itemgetter(0), default=(0, None))
    if not lesson or meaning < packs.read(language, "search.lesson_score"):
        return None
    hit = hit_of(lesson, collections)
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
    ratios = {row: fuzz.ratio(each.text, lesson.passage) for row, each in passages.items()}
    row = max(ratios, key=ratios.__getitem__, default=None)
    if row is not None and ratios[row] >= SAME_PASSAGE:
        return passages[row]
    return passages.get(headed[0]) if len(headed) == 1 else None


def _answers_of(tool: str, language: str) -> dict[str, Lesson]:
    return {q: lesson for q, lesson in lessons.by_question(language).items() if lesson.tool == tool}


def _compared(query: str, taught: dict[str, Lesson]) -> Iterator[tuple[Comparison, Lesson]]:
    for question, lesson in taught.items():
        yield Comparison(query, question, lesson.answer or lesson.passage, lesson.language), lesson
