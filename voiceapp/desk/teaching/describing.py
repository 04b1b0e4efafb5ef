"""A lesson as the audit log has it.

The log outlives erasure, and a lesson may name a customer. So only words that the packs have are
kept: no name, address or number is among them.
"""

import re
from functools import cache
from textwrap import shorten

from tools.documents.keywords import keywords
from tools.documents.likeness import listed_words
from tools.language import packs
from tools.models import Lesson

GAP = "…"
MOST_CHARS = 90  # of the question, and of what it leads to


def describe(lesson: Lesson) -> str:
    answer = lesson.answer or lesson.passage
    question = _without_names(lesson.questions[0], lesson.language)
    result = f"“{_without_names(answer, lesson.language)}”" if answer else lesson.tool[:MOST_CHARS]
    return f"{lesson.language.upper()} “{question}” → {result}"


def _without_names(text: str, language: str) -> str:
    """A capital within a sentence marks a name, even one that is also a word."""
    known = _vocabulary(language) | keywords(listed_words(text, language), language)

    def kept(word: re.Match[str]) -> str:
        is_name = word[0][1:] and word[0][0].isupper() and word.start() > 0
        is_known = word[0].isalpha() and keywords(word[0], language) <= known
        return word[0] if is_known and not is_name else GAP

    plain = re.sub(r"\S*[@\d]\S*|\w+", kept, text)
    return shorten(re.sub(rf"{GAP}(?:\W*{GAP})+", GAP, plain), MOST_CHARS, placeholder=GAP)


@cache
def _vocabulary(language: str) -> set[int]:
    subjects = packs.read(language, "subjects.subjects").values()
    paths = ("goods.goods", "subjects.others", "search.vague_words")
    texts = [*(each["asks"] for each in subjects), *(packs.read(language, each) for each in paths)]
    return keywords(" ".join([*texts, *packs.read(language, "search.yes_or_no")]), language)
