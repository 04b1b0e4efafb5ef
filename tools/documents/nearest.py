"""The answer to any other question: the passage that is nearest by keyword and by meaning."""

import numpy as np

from tools.documents import excerpt
from tools.documents.likeness import Comparison, Likeness
from tools.documents.question import KEYWORD_WEIGHT, Answer, Question
from tools.documents.subjects import SPECIAL, Asked
from tools.documents.vectors import vector_of
from tools.language import packs

ANSWER_SCORE_BY_KEYWORDS = 0.2 * KEYWORD_WEIGHT  # the pack's `answer_score`, with no vectors
ALL_KEYWORDS_MARGIN = 0.1  # what less a passage needs if it has them all, and they are several
NO_KEYWORD_MARGIN = 0.1  # what more a passage needs if it has none of the keywords
SURE_SCORE = 0.65  # below this, it must also be near the question's words that it lacks
NEAR_THE_REST = 0.25
IN_THE_ANSWER = 0.56  # the cosine needed by an entry that has the caller's words only in its answer
QUESTIONS_COMPARED = 3


class Nearest:
    def __init__(self, question: Question, asked: Asked | None) -> None:
        self._question, self._index, self._asked = question, question.index, asked

    def answer(self) -> Answer | None:
        question = self._question
        if not question.named:
            return None
        if (same := self._in_other_words()) is not None:
            return question.section(same)
        row = int(np.argmax(question.scores))
        is_near = self.is_near(row)
        if not question.is_entry(row):
            return self._excerpt(row) if is_near else None
        if is_near and not self._may_be_a_neighbour(row):
            return self._excerpt(row)
        if self._asked and not (is_near or question.compared(row).shares_an_idea()):
            return None  # an entry on this subject would have covered it
        floor = packs.read(question.language, "search.offer_score")
        return question.offer(row) if question.scores[row] >= floor else None

    def is_near(self, row: int) -> bool:
        """By keywords and by meaning, which do not tell a matter from its neighbour."""
        question = self._question
        score, asked = question.scores[row], question.named
        if not question.has_vectors()[row]:
            return score >= ANSWER_SCORE_BY_KEYWORDS
        lacked = asked - self._index.keywords_of(row)
        floor = packs.read(question.language, "search.answer_score")
        held = question.keywords(question.text) & self._index.keywords_of(row)
        has_all = len(held) > 1 and not lacked
        if score < floor - ALL_KEYWORDS_MARGIN * has_all + NO_KEYWORD_MARGIN * (lacked == asked):
            return False
        if self._asked and self._asked.is_strict:
            is_special = self._asked.subject.by_service and SPECIAL.search(question.text)
            return has_all and not is_special
        shares_a_word = score < SURE_SCORE and 0 < len(lacked) < len(asked)
        return not (shares_a_word and self._misses(row, lacked))

    def _may_be_a_neighbour(self, row: int) -> bool:
        compared = self._question.compared(row)
        if row in self._index.questions and compared.is_another_matter():
            return True
        is_close = self._index.vectors[row] @ self._question.vector >= IN_THE_ANSWER
        return compared.substitutes() and not (is_close and compared.is_in_the_answer())

    def _excerpt(self, row: int) -> Answer | None:
        question, heading = self._question, self._index.headings[row]
        is_all_asked = question.keywords(question.text) <= question.keywords(heading)
        if row in self._index.questions or is_all_asked:
            return question.section(self._index.sections[row].start)
        if not (passage := self._index.passages([row]).get(row)):
            return None
        return Answer(row, excerpt.nearest(passage.text, question.text, question.nearness))

    def _in_other_words(self) -> int | None:
        """A FAQ's question with synonyms for its words, which may be far from it as a vector."""
        question, rows = self._question, list(self._index.questions)
        order = np.argsort(-(self._index.question_vectors @ question.vector))
        for row in (rows[place] for place in order[:QUESTIONS_COMPARED]):
            compared = Comparison(question.text, self._index.headings[row], "", question.language)
            if compared.likeness() is Likeness.SAME:
                return row
        return None

    def _misses(self, row: int, lacked: set[int]) -> bool:
        """Whether it is far from the words it lacks, as one on gift cards is from "wrapping"."""
        question = self._question
        rest = " ".join(word for word in question.text.split() if question.keywords(word) & lacked)
        return bool(vector_of(rest, question.language) @ self._index.vectors[row] < NEAR_THE_REST)
