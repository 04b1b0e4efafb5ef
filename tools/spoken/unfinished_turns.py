"""Whether a caller who has paused has more to say."""

import re

from tools.language import packs
from tools.spoken.codes import CUES, WEAK_CUES, Code, Cue, codes
from tools.spoken.spelt_words import INTRODUCTION
from tools.spoken.splitting import LETTERED_POSTCODE
from tools.spoken.words import Sentence

DANGLING = packs.words_by_language("spoken.turns.dangling")
FILLER = re.compile(packs.pattern("spoken.turns.fillers"))
LINKS = packs.words("spoken.turns.links")
QUESTIONS = packs.words("spoken.turns.questions")
POSTCODE_OPENING = re.compile(r"[A-Z]{1,2}(\d[A-Z\d]?(\d[A-Z]?)?)?|\d{1,4}")


def unfinished(text: str, language: str) -> bool:
    """True in mid-sentence ("my postcode is") or in mid-value ("order one, zero").

    A recogniser ends anything with a full stop, so that is no sign of being done. Nor is a question
    mark after a filler.
    """
    sentence = Sentence(text, language)
    ending = text.rstrip()
    if not sentence.words:
        return False
    if ending.endswith((",", "-", "…", "...")):
        return True
    if _ends_on_a_filler(sentence) or _has_begun_to_spell(sentence):
        return True
    spelt = codes(sentence)
    if spelt and spelt[-1].last == len(sentence.words) - 1:
        return _is_partial(spelt[-1])
    *before, last = (word.text for word in sentence.words[-5:])
    if ending.endswith("?") or (before and sentence.words[-1].gap == "-"):  # "annulez-la"
        return False
    if last in LINKS:  # "my order number is", but not "where my order is"
        return QUESTIONS.isdisjoint(before) and any(w in CUES or w in WEAK_CUES for w in before)
    return last in DANGLING[sentence.language]


def _ends_on_a_filler(sentence: Sentence) -> bool:
    """In capitals, it may be the end of a code."""
    last = sentence.words[-1]
    return bool(FILLER.fullmatch(last.text) and last.gap) and not last.written.isupper()


def _has_begun_to_spell(sentence: Sentence) -> bool:
    """As in "Beecham, that's B"."""
    last = sentence.words[-1]
    is_letter = len(last.text) == 1 and last.text.isalpha()
    introduction = INTRODUCTION.search(sentence.text, max(last.start - 30, 0), last.start)
    return is_letter and bool(introduction and introduction.start())


def _is_partial(code: Code) -> bool:
    length = len(code.value)
    if code.cue in (Cue.AMOUNT, Cue.OTHER) or LETTERED_POSTCODE.fullmatch(code.value):
        return False
    if code.cue is Cue.PHONE or (code.value.startswith("0") and length > 5):
        return length != 4 and length < 10
    may_be_postcode = code.cue is Cue.POSTCODE or (code.digits and code.digits != code.value)
    if may_be_postcode and POSTCODE_OPENING.fullmatch(code.value):
        return True
    if not code.digits:
        return length <= 4 and (code.named or code.last > code.first)
    # A lone "two" answers a question; "one, zero" and "order ten" are on their way.
    return len(code.digits) < 4 and (code.cue is not None or code.last > code.first)
