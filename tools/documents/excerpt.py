"""Choosing, from what was found, the sentence or two to say."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from tools.documents.keywords import HOW_LONG
from tools.language import packs
from tools.language.embedding import Vectors
from tools.language.sentences import MAX_SPOKEN_CHARS, opening, sentences

# A number and a unit, with up to two words between. "Every day of the year" sets no limit.
_NUMBER, _PERIOD = packs.pattern("search.numbers"), packs.pattern("search.periods")
_TIME_LIMIT = re.compile(rf"\b(\d+|{_NUMBER})(\W+\w+){{0,2}}?\W+{_PERIOD}\b", re.I)
_REFERRING = re.compile(rf"{packs.pattern('search.referring')}\b", re.I)
_YES_OR_NO = re.compile(rf"{packs.pattern('search.yes_or_no')}\W*", re.I)
_OPENING_YES = re.compile(rf"(?:{packs.pattern('search.yes_or_no')}(?: ?[,.!:;–—]| -|$)\s*)+", re.I)
_SHORT_ANSWER_CHARS = 220
_FEWEST_WORDS = 6  # fewer make a caption, such as "Last updated in May"


def nearest(text: str, question: str, nearness: Callable[[list[str]], Vectors]) -> str:
    """The sentence nearest to the question with the next one, or the one before if it is last."""
    parts = sentences(text)
    if len(parts) <= 2:
        return text
    # Vectors tell what a sentence is about, and hardly whether it says how long.
    timely = [bool(HOW_LONG.search(question) and _TIME_LIMIT.search(part)) for part in parts]
    best = int(np.argmax(nearness(parts) + 0.15 * np.array(timely)))
    last_two = " ".join(parts[-2:])
    if best == len(parts) - 1 and opening(last_two) == last_two:
        return last_two
    return around(parts, best)


def around(parts: Sequence[str], place: int) -> str:
    """A sentence and the next, or the one before if it opens with "it" or the like."""
    start = place
    while start and _REFERRING.match(parts[start]) and not _YES_OR_NO.fullmatch(parts[start - 1]):
        start -= 1
    said = " ".join(parts[start : place + 1])
    return (
        said
        if start < place and len(said) < 2 * MAX_SPOKEN_CHARS
        else opening(" ".join(parts[place:]))
    )


def in_answer(parts: Sequence[str], place: int) -> str:
    """A FAQ's answer that has the sentence sought. A short one is said whole, with its terms."""
    whole = " ".join(parts)
    return whole if len(whole) <= _SHORT_ANSWER_CHARS else around(parts, place)


def without_yes(answer: str) -> str:
    """Without an opening "Yes," or "No.", which holds only for its own question."""
    if not (yes := _OPENING_YES.match(answer)):
        return answer
    rest = answer[yes.end() :]
    return rest[:1].upper() + rest[1:]


def reply(texts: Sequence[str]) -> str:
    """The answer to a FAQ's question from its start, as far as a caller will listen."""
    said, *others = (sentence for text in texts for sentence in sentences(text))
    for sentence in others:
        if len(said) + len(sentence) >= MAX_SPOKEN_CHARS and len(said.split()) >= _FEWEST_WORDS:
            break
        said = f"{said} {sentence}"
    return said


def overview(texts: Sequence[str]) -> tuple[int, str]:
    """Which of a section's first passages sums it up, and in what words.

    A policy tends to open with courtesies, and to get to the point where it names a time limit.
    """
    starts = [
        (bool(_TIME_LIMIT.search(part)), number, opening(" ".join(parts[at:])))
        for number, parts in enumerate(map(sentences, texts))
        for at, part in enumerate(parts)
        if len(part.split()) >= _FEWEST_WORDS
    ]
    return max(starts, key=lambda start: start[0])[1:] if starts else (0, opening(texts[0]))
