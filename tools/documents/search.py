"""Finding what answers a question, among the passages in the caller's language.

In order: one of the documents' own questions or headings; the sentence that covers a usual
subject; the passage that is nearest by keyword and by meaning together.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np

from tools.definitions.spec import Knows
from tools.documents import excerpt, places, subjects
from tools.documents.index import index_of
from tools.documents.keywords import keywords, telling, wording, wordings
from tools.documents.likeness import Comparison, Likeness, last_question
from tools.documents.subjects import Cover
from tools.documents.vectors import vector_of
from tools.language import packs
from tools.language.embedding import Vectors
from tools.language.sentences import sentences, title_of
from tools.models import Passage

# A passage scores its cosine with the question, plus this much for having all its keywords.
KEYWORD_WEIGHT = 0.35
RELATED_SCORE = 0.3  # below this, a passage is not worth a language model's reading
ANSWER_SCORE_BY_KEYWORDS = 0.2 * KEYWORD_WEIGHT  # the pack's `answer_score`, with no vectors
ALL_KEYWORDS_MARGIN = 0.1  # what less a passage needs if it has them all, and they are several
NO_KEYWORD_MARGIN = 0.1  # what more a passage needs if it has none of the keywords
SURE_SCORE = 0.65  # below this, it must also be near the question's words that it lacks
NEAR_THE_REST = 0.25
SAME_QUESTION = 0.88  # the cosine of a FAQ's question with the same one in other words
CAPTION_PENALTY = 0.15  # a few words are near too many questions
OVERVIEW_PASSAGES = 6
COVERS_COMPARED = 6
QUESTIONS_COMPARED = 3
SPECIAL = re.compile(rf"\b{packs.pattern('search.special')}\b", re.I)
USUAL = re.compile(rf"\b{packs.pattern('search.usual')}\b", re.I)


@dataclass(frozen=True)
class Hit:
    source: str
    text: str
    section: str = ""
    excerpt: str = ""  # the sentence or two that answer; the first hit has it, if any does
    titled: bool = True  # whether `source` is fit to be said, as a file's name is not


def search(query: str, language: str, collections: Sequence[str], most: int) -> list[Hit]:
    """The passage that answers, if one does, then others that are related."""
    return _Question(query, language, collections).hits(most)


def knows(query: str, language: str, collections: Sequence[str]) -> Knows:
    return _Question(query, language, collections).knows()


def score(query: str, language: str, collections: Sequence[str]) -> float:
    """What another answer must beat: 0 if the documents have none, and infinite for their own."""
    question = _Question(query, language, collections)
    if question.own is not None:
        return np.inf
    return max(0, float(question.scores.max())) if question.knows() else 0


def nearest(query: str, language: str, collections: Sequence[str], most: int) -> list[Passage]:
    """However far they are, for staff to choose from."""
    question = _Question(query, language, collections)
    rows = np.argsort(-question.scores)[:most].tolist() if question.index.ids else []
    return list(question.index.passages(rows).values())


class _Question:
    def __init__(self, text: str, language: str, collections: Sequence[str]) -> None:
        self.text, self.language = text, packs.supported(language)
        self.index = index = index_of(collections, self.language)
        self.own: int | None = None  # the first row under the heading that was asked
        self.covers: list[Cover] = []
        self.asked: subjects.Asked | None = None
        if not index.ids:
            return
        self.vector = vector_of(text, self.language)
        self.telling = telling(text, self.language)
        self.named = self._keywords(self.telling)  # with none, the question is on no subject
        self.scores = self._scores()
        self.own = self._own_heading()
        if self.own is None:
            self.asked = self._subject_of(text) or self._subject_of(last_question(text))
            self.covers = self._covers(self.asked.subject) if self.asked else []

    def knows(self) -> Knows:
        if self.own is not None:
            return Knows.ITS_OWN
        if self.covers and self.asked and self.asked.clearly:
            return Knows.SURELY
        return Knows.PROBABLY if self.covers or self._nearest() is not None else Knows.NOT_AT_ALL

    def hits(self, most: int) -> list[Hit]:
        if not self.index.ids:
            return []
        answer = {row: self._truthful(row, words) for row, words in self._answer().items()}
        floor = np.where(self._has_vectors(), RELATED_SCORE, ANSWER_SCORE_BY_KEYWORDS)
        (related,) = np.nonzero(self.scores >= floor)
        best = related[np.argsort(-self.scores[related], kind="stable")[:most]].tolist()
        rows = list(dict.fromkeys([*answer, *best]))[:most]
        return [
            hit_of(each, answer.get(row, "")) for row, each in self.index.passages(rows).items()
        ]

    def _scores(self) -> Vectors:
        index = self.index
        meaning = index.vectors @ self.vector
        meaning -= CAPTION_PENALTY * (meaning > 0) * index.captions
        rows = list(index.questions)
        meaning[rows] = np.maximum(meaning[rows], index.question_vectors @ self.vector)
        # Squared, as half the keywords is often another subject: gift cards, for gift wrapping.
        return meaning + KEYWORD_WEIGHT * index.keywords(self.telling) ** 2

    def _subject_of(self, text: str) -> subjects.Asked | None:
        return subjects.asked(text, vector_of(text, self.language), self.language)

    def _covers(self, subject: subjects.Subject) -> list[Cover]:
        covers = self.index.covers(subject)
        if not subject.says:
            return [each for each in covers if not self._compared(each.row).is_another_matter()]
        return self._for_country(self._for_service(covers)) if subject.by_service else covers

    def _for_service(self, covers: list[Cover]) -> list[Cover]:
        """The usual price or time of delivery is no answer on express, nor the reverse."""
        special = [each for each in covers if SPECIAL.search(each.in_full)]
        if SPECIAL.search(self.text):
            return special
        return [
            each for each in covers if each not in special or USUAL.search(each.in_full)
        ] or covers

    def _for_country(self, covers: list[Cover]) -> list[Cover]:
        """Nor is that of one country an answer on another. Where the shop delivers may be."""
        if not (asked := places.countries_in(self.text, self.language)):
            return covers

        served = self.index.covers(subjects.countries(self.language))
        if places.leave_out([*served, *covers], asked, self.language):
            return served
        passages = [list(run) for _row, run in groupby(covers, attrgetter("row"))]
        return [
            cover
            for each in passages
            if not places.leave_out(each, asked, self.language)
            for cover in each
        ]

    def _compared(self, row: int) -> Comparison:
        text = " ".join(each.text for each in self.index.passages([row]).values())
        return Comparison(self.text, self.index.headings[row], text, self.language)

    def _has_vectors(self) -> np.ndarray:
        return (self.index.vectors[:, 0] != 0) & self.vector.any()

    def _own_heading(self) -> int | None:
        """A question may come with padding around it, or reworded. Any other heading may not."""
        index = self.index
        rows = index.headed.get(whole, []) if (whole := wording(self.text)) else []
        rows = rows or [
            row
            for words in wordings(self.text, self.language)
            for row in index.headed.get(words, [])
            if index.headings[row].endswith("?")
        ]
        if not rows and self.named:
            (same,) = np.nonzero(index.question_vectors @ self.vector >= SAME_QUESTION)
            rows = np.array(list(index.questions), dtype=int)[same].tolist()
            rows = [row for row in rows if not self._compared(row).is_another_matter()]
        return max(rows, key=lambda row: self.scores[row], default=None)

    def _answer(self) -> dict[int, str]:
        """The row that answers with the words to say, or nothing."""
        if self.own is not None:
            return self._section(self.own)
        if self.covers:
            return self._covering()
        if (row := self._nearest()) is None:
            return {}
        heading = self.index.headings[row]
        if row in self.index.questions or self._keywords(self.text) <= self._keywords(heading):
            return self._section(self.index.sections[row].start)
        passage = self.index.passages([row]).get(row)
        return {row: excerpt.nearest(passage.text, self.text, self._nearness)} if passage else {}

    def _truthful(self, row: int, words: str) -> str:
        """A FAQ's yes or no holds for its own question. For another, it goes, or that is said."""
        heading, rest = self.index.headings[row], excerpt.without_yes(words)
        if rest == words or not heading.endswith("?"):
            return words
        compared = Comparison(self.text, heading, words, self.language)
        is_own = wording(heading) in wordings(self.text, self.language)
        if is_own or compared.likeness() is Likeness.SAME:
            return words
        if self._states_the_rule(heading, rest) or compared.needs_no_question():
            return rest
        phrase = packs.read(self.language, "search.to_the_question")
        return phrase.format(question=heading.rstrip(" \xa0?"), answer=words)

    def _states_the_rule(self, heading: str, words: str) -> bool:
        """On the subject that was asked, and not for one country or service alone."""
        is_particular = SPECIAL.search(heading) or places.countries_in(heading, self.language)
        return bool(self.asked and not is_particular and self.asked.subject.fit(heading, words))

    def _section(self, first: int) -> dict[int, str]:
        passages = self.index.passages(self.index.sections[first][:OVERVIEW_PASSAGES])
        if not (texts := [each.text for each in passages.values()]):
            return {}
        if self.index.headings[first].endswith("?"):
            return {first: excerpt.reply(texts)}
        number, words = excerpt.overview(texts)
        return {list(passages)[number]: words}

    def _covering(self) -> dict[int, str]:
        """Of the sentences on the subject, the one for this question: express, or standard."""
        asked = self._keywords(self.text)

        def promise(cover: Cover) -> float:
            shared = len(asked & self._keywords(cover.sentence)) / (len(asked) or 1)
            return cover.fit + self.scores[cover.row] + KEYWORD_WEIGHT * shared

        best = max(
            sorted(self.covers, key=promise, reverse=True)[:COVERS_COMPARED],
            key=lambda cover: (
                promise(cover) + vector_of(cover.sentence, self.language) @ self.vector
            ),
        )
        if not (passage := self.index.passages([best.row]).get(best.row)):
            return {}
        section = self.index.sections[best.row]
        later = [each.sentence for each in self.covers if best.row < each.row < section.stop]
        parts = sentences(passage.text)
        # What the passage says of the very thing asked about goes before its general rule.
        particulars = self.asked.particulars if self.asked else set()
        places = [best.place, *range(len(parts))]
        place = max(places, key=lambda each: len(particulars & self._keywords(parts[each])))
        choose = excerpt.in_answer if best.row in self.index.questions else excerpt.around
        return {best.row: choose([*parts, *later], place)}

    def _nearest(self) -> int | None:
        if not (self.index.ids and self.named):
            return None
        if (same := self._in_other_words()) is not None:
            return same
        score = self.scores[row := int(np.argmax(self.scores))]
        if row in self.index.questions:
            compared = self._compared(row)
            if compared.is_another_matter() or compared.shares_only_the_thing():
                return None
        if not self._has_vectors()[row]:
            return row if score >= ANSWER_SCORE_BY_KEYWORDS else None
        asked = self.named
        lacked = asked - self.index.keywords_of(row)
        floor = packs.read(self.language, "search.answer_score")
        held = self._keywords(self.text) & self.index.keywords_of(row)
        has_all = len(held) > 1 and not lacked
        if score < floor - ALL_KEYWORDS_MARGIN * has_all + NO_KEYWORD_MARGIN * (lacked == asked):
            return None
        if self.asked and self.asked.is_strict:
            is_special = self.asked.subject.by_service and SPECIAL.search(self.text)
            return row if has_all and not is_special else None
        shares_a_word = score < SURE_SCORE and 0 < len(lacked) < len(asked)
        return None if shares_a_word and self._misses(row, lacked) else row

    def _in_other_words(self) -> int | None:
        """A FAQ's question with synonyms for its words, which may be far from it as a vector."""
        rows = list(self.index.questions)
        for place in np.argsort(-(self.index.question_vectors @ self.vector))[:QUESTIONS_COMPARED]:
            compared = Comparison(self.text, self.index.headings[rows[place]], "", self.language)
            if compared.likeness() is Likeness.SAME:
                return rows[place]
        return None

    def _misses(self, row: int, lacked: set[int]) -> bool:
        """Whether it is far from the words it lacks, as one on gift cards is from "wrapping"."""
        rest = " ".join(word for word in self.text.split() if self._keywords(word) & lacked)
        return bool(vector_of(rest, self.language) @ self.index.vectors[row] < NEAR_THE_REST)

    def _keywords(self, text: str) -> set[int]:
        return keywords(text, self.language)

    def _nearness(self, texts: list[str]) -> Vectors:
        return np.array([vector_of(text, self.language) for text in texts]) @ self.vector


def hit_of(passage: Passage, words: str) -> Hit:
    document = passage.document
    titled = document.title != title_of(document.file_name)
    return Hit(document.title, passage.text, passage.heading, words, titled)
