"""A question beside a collection's passages: how near each is, and what may be said of one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tools.documents import excerpt, subjects
from tools.documents.index import index_of
from tools.documents.keywords import keywords, telling
from tools.documents.likeness import Comparison
from tools.documents.vectors import vector_of
from tools.language import packs
from tools.language.embedding import Vectors
from tools.language.sentences import last_question

# A passage scores its cosine with the question, plus this much for having all its keywords.
KEYWORD_WEIGHT = 0.35
CAPTION_PENALTY = 0.15  # a few words are near too many questions
ENTRY_PASSAGES = 2  # a heading over more is that of a policy, and says little of any one passage
OVERVIEW_PASSAGES = 6


class Answer(NamedTuple):
    row: int
    words: str = ""  # none, if it is only to be offered


class Question:
    def __init__(self, text: str, language: str, collections: Sequence[str]) -> None:
        self.text, self.language = text, packs.supported(language)
        self.index = index_of(collections, self.language)
        self.vector = vector_of(text, self.language)
        self.telling = telling(text, self.language)
        self.named = self.keywords(self.telling)  # with none, the question is on no subject
        self.scores = self._scores() if self.index.ids else np.zeros(0, dtype=np.float32)

    def subject(self) -> subjects.Asked | None:
        """The usual subject that it is on, whatever story the caller told first."""
        whole = self.subject_of(self.text)
        if (question := last_question(self.text)) == self.text:
            return whole
        last = self.subject_of(question)
        is_clearer = whole and last and last.clearly and last.subject is whole.subject
        return last if is_clearer or not whole else whole

    def subject_of(self, text: str) -> subjects.Asked | None:
        return subjects.asked(text, vector_of(text, self.language), self.language)

    def is_entry(self, row: int) -> bool:
        """Of a FAQ, or of a page that is laid out like one."""
        heading, section = self.index.headings[row], self.index.sections[row]
        return heading.endswith("?") or bool(heading and len(section) <= ENTRY_PASSAGES)

    def compared(self, row: int) -> Comparison:
        text = " ".join(each.text for each in self.index.passages([row]).values())
        return Comparison(self.text, self.index.headings[row], text, self.language)

    def section(self, first: int) -> Answer | None:
        """What stands under a heading."""
        passages = self.index.passages(self.index.sections[first][:OVERVIEW_PASSAGES])
        if not (texts := [each.text for each in passages.values()]):
            return None
        if self.index.headings[first].endswith("?"):
            return Answer(first, excerpt.reply(texts))
        number, words = excerpt.overview(texts)
        return Answer(list(passages)[number], words)

    def offer(self, row: int) -> Answer | None:
        """A passage is offered by its heading, so it needs one."""
        return Answer(row) if self.index.headings[row] else None

    def has_vectors(self) -> np.ndarray:
        return (self.index.vectors[:, 0] != 0) & self.vector.any()

    def keywords(self, text: str) -> set[int]:
        return keywords(text, self.language)

    def nearness(self, texts: list[str]) -> Vectors:
        return np.array([vector_of(text, self.language) for text in texts]) @ self.vector

    def _scores(self) -> Vectors:
        index = self.index
        meaning = index.vectors @ self.vector
        meaning -= CAPTION_PENALTY * (meaning > 0) * index.captions
        rows = list(index.questions)
        meaning[rows] = np.maximum(meaning[rows], index.question_vectors @ self.vector)
        # Squared, as half the keywords is often another subject: gift cards, for gift wrapping.
        return meaning + KEYWORD_WEIGHT * index.keywords(self.telling) ** 2
