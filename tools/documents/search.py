"""Finding what answers a question, among the passages in the caller's language.

In order: one of the documents' own questions or headings; the sentence that covers a usual
subject; the nearest passage. An entry that may be on a neighbouring matter is not said but
offered, since only the caller can tell.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tools.definitions.spec import Knows
from tools.documents import excerpt, places, subjects
from tools.documents.covering import Covering
from tools.documents.keywords import wording, wordings
from tools.documents.likeness import Comparison, Likeness
from tools.documents.nearest import ANSWER_SCORE_BY_KEYWORDS, Nearest
from tools.documents.question import Answer, Question
from tools.documents.subjects import SPECIAL, Asked
from tools.language import packs
from tools.language.sentences import last_question, title_of
from tools.models import Passage

RELATED_SCORE = 0.3  # below this, a passage is not worth a language model's reading
SAME_QUESTION = 0.88  # the cosine of a FAQ's question with the same one in other words


@dataclass(frozen=True)
class Hit:
    source: str
    text: str
    section: str = ""
    excerpt: str = ""  # the sentence or two that answer; the first hit has it, if any does
    titled: bool = True  # whether `source` is fit to be said, as a file's name is not
    is_offered: bool = False  # it may answer, so the caller is asked about its `section`


def search(query: str, language: str, collections: Sequence[str], most: int) -> list[Hit]:
    """The passage that answers or may, if one does, then others that are related."""
    question = Question(query, language, collections)
    answer, _knows = _answer(question)
    floor = np.where(question.has_vectors(), RELATED_SCORE, ANSWER_SCORE_BY_KEYWORDS)
    (related,) = np.nonzero(question.scores >= floor)
    best = related[np.argsort(-question.scores[related], kind="stable")[:most]].tolist()
    rows = list(dict.fromkeys([answer.row, *best] if answer else best))[:most]
    hits = {row: hit_of(each, "") for row, each in question.index.passages(rows).items()}
    if answer and (hit := hits.get(answer.row)):
        hits[answer.row] = replace(hit, excerpt=answer.words, is_offered=not answer.words)
    return list(hits.values())


def knows(query: str, language: str, collections: Sequence[str]) -> Knows:
    return _answer(Question(query, language, collections))[1]


def score(query: str, language: str, collections: Sequence[str]) -> float:
    """What another answer must beat: 0 if the documents have none, and infinite for their own."""
    answer, knows = _answer(question := Question(query, language, collections))
    if knows is Knows.ITS_OWN:
        return np.inf
    return max(0, float(question.scores.max())) if answer and answer.words else 0


def nearest(query: str, language: str, collections: Sequence[str], most: int) -> list[Passage]:
    """However far they are, for staff to choose from."""
    question = Question(query, language, collections)
    return list(question.index.passages(np.argsort(-question.scores)[:most].tolist()).values())


def hit_of(passage: Passage, words: str) -> Hit:
    document = passage.document
    titled = document.title != title_of(document.file_name)
    return Hit(document.title, passage.text, passage.heading, words, titled)


def _answer(question: Question) -> tuple[Answer | None, Knows]:
    if not question.index.ids:
        return None, Knows.NOT_AT_ALL
    if (own := _own_heading(question)) is not None:
        return _truthful(question, None, question.section(own)), Knows.ITS_OWN
    asked, covered = question.subject(), None
    if asked:
        covering = Covering(question, asked)
        if (covered := covering.answer()) and covering.stands(covered.row):
            answer = _truthful(question, asked, covered)
            if asked.clearly:
                return answer, Knows.SURELY
            return _unless_asked_more(question, answer), Knows.PROBABLY
    nearest = Nearest(question, asked)
    answer = _truthful(question, asked, nearest.answer())
    if answer and places.are_others(answer.words, question.text, question.language):
        answer = question.offer(answer.row)
    if not (answer := answer or (question.offer(covered.row) if covered else _guess(question))):
        return None, Knows.NOT_AT_ALL
    is_near = answer.words or covered or nearest.is_near(answer.row)
    return _unless_asked_more(question, answer), Knows.PROBABLY if is_near else Knows.PERHAPS


def _unless_asked_more(question: Question, answer: Answer | None) -> Answer | None:
    """A FAQ's entry on colour film is only offered to one who asks about black and white."""
    if not (answer and (heading := question.index.headings[answer.row]).endswith("?")):
        return answer
    # Whether it holds for a country has been settled already.
    asked = places.without_countries(last_question(question.text), question.language)
    compared = Comparison(asked, heading, answer.words, question.language)
    return question.offer(answer.row) if compared.asks_more() else answer


def _own_heading(question: Question) -> int | None:
    """A question may come with padding around it, or reworded. Any other heading may not."""
    index, text = question.index, question.text
    rows = index.headed.get(whole, []) if (whole := wording(text)) else []
    rows = rows or [
        row
        for words in wordings(text, question.language)
        for row in index.headed.get(words, [])
        if index.headings[row].endswith("?")
    ]
    if not rows and question.named:
        (same,) = np.nonzero(index.question_vectors @ question.vector >= SAME_QUESTION)
        alike = np.array(list(index.questions), dtype=int)[same].tolist()
        rows = [
            row
            for row, compared in zip(alike, map(question.compared, alike), strict=True)
            if not (compared.is_another_matter() or compared.substitutes())
        ]
    return max(rows, key=lambda row: question.scores[row], default=None)


def _guess(question: Question) -> Answer | None:
    """A story or a product's name may outweigh what is asked, so it is also read without."""
    if not (question.named and question.vector.any()):
        return None
    asked = question.subject_of(subjects.in_general(question.text, question.language))
    answer = Covering(question, asked).answer() if asked else None
    return answer and question.offer(answer.row)


def _truthful(question: Question, asked: Asked | None, answer: Answer | None) -> Answer | None:
    """A FAQ's yes or no holds for its own question. For another it goes, if the rest stands."""
    if not answer:
        return None
    heading, rest = question.index.headings[answer.row], excerpt.without_yes(answer.words)
    if answer.words and _overlooks(question, f"{heading} {answer.words}"):
        return question.offer(answer.row)
    if rest == answer.words or not heading.endswith("?"):
        return answer
    compared = Comparison(question.text, heading, answer.words, question.language)
    is_own = wording(heading) in wordings(question.text, question.language)
    if is_own or compared.likeness() is Likeness.SAME:
        return answer
    is_particular = SPECIAL.search(heading) or places.countries_in(heading, question.language)
    states_the_rule = asked and not is_particular and asked.subject.fit(heading, rest)
    return Answer(answer.row, rest if states_the_rule or compared.needs_no_question() else "")


def _overlooks(question: Question, answer: str) -> bool:
    """The usual hours say nothing of bank holidays, nor a warranty of second-hand goods."""
    asked = last_question(question.text)
    circumstances = packs.read(question.language, "search.circumstances")
    patterns = (rf"(?i)\b(?:{each})\b" for each in circumstances)
    return any(re.search(each, asked) and not re.search(each, answer) for each in patterns)
