"""How long a silence ends the caller's turn, by its words and how they fit the dialogue."""

import re
from enum import Enum, auto

from tools import spoken
from tools.language import packs

DONE_S = 0.3
PERHAPS_DONE_S = 0.42
CONSENT_S = 0.55  # time for "but", as a change cannot be taken back
MORE_LIKELY_S = 0.9
UNFINISHED_S = 1.4
RHYTHM_MARGIN_S = 0.2
FRAGMENT_WORDS = 4


def _endings(key: str) -> dict[str, re.Pattern[str]]:
    listed = packs.words_by_language(f"spoken.turns.{key}")
    return {code: re.compile(rf"\b(?:{'|'.join(each)})$") for code, each in listed.items()}


OPEN_ENDINGS, OPEN_IN_STATEMENTS = _endings("open_endings"), _endings("open_in_statements")


class Fit(Enum):
    """What the dialogue would make of a turn, if it ended here."""

    COMPLETE = auto()  # a request with every value that it needs, or the answer to a question
    PARTIAL = auto()  # a request that lacks a value
    UNFINISHED = auto()  # only the start of the value that was asked for
    CONSENT = auto()  # a yes to a read-back
    NO_ANSWER = auto()  # a value was asked for, and this is not it
    REMARK = auto()  # a general question, a greeting, a goodbye
    NOD = auto()  # it only acknowledges what was said
    NOT_UNDERSTOOD = auto()


def silence_needed_s(text: str, language: str, fit: Fit, pause_s: float) -> float:
    """`pause_s` is the longest pause that the caller has made in this turn."""
    words = spoken.plain(text, language).split()
    if not words:  # perhaps a first syllable, which means nothing alone
        return MORE_LIKELY_S
    if fit is Fit.UNFINISHED or spoken.unfinished(text, language):
        return UNFINISHED_S
    if fit is Fit.CONSENT:
        return CONSENT_S
    if _is_likely_to_go_on(text, words, language, fit):
        needed_s = MORE_LIKELY_S
    elif fit is Fit.COMPLETE or text.endswith("?"):
        needed_s = DONE_S
    else:
        needed_s = PERHAPS_DONE_S
    if words[-1].isdecimal() or len(words[-1]) == 1:  # one who dictates slowly may have more
        return min(max(needed_s, pause_s + RHYTHM_MARGIN_S), UNFINISHED_S)
    return needed_s


def _is_likely_to_go_on(text: str, words: list[str], language: str, fit: Fit) -> bool:
    if fit in (Fit.PARTIAL, Fit.NO_ANSWER):
        return True
    if spoken.answer(text, language) is not None and len(words) <= FRAGMENT_WORDS:
        return False
    if any(map(str.isdigit, text.split()[-1])):  # a number or a code, of which there may be more
        return len(words) == 1 and len(words[0]) < 4 and fit is not Fit.COMPLETE
    plain, is_question = " ".join(words), text.endswith("?")
    return bool(
        (fit is Fit.NOT_UNDERSTOOD and len(words) <= FRAGMENT_WORDS)
        or (
            fit in (Fit.REMARK, Fit.NOD) and len(words) == 1 and not is_question
        )  # "Hello", "Sorry"
        or OPEN_ENDINGS[language].search(plain)
        or (OPEN_IN_STATEMENTS[language].search(plain) and not is_question)
        # Whisper tends to leave the full stop off a sentence that is cut short.
        or (text[-1].isalpha() and len(words) > 1)
    )
