"""The codes in a sentence, each with what the caller said it was, after their corrections."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

from tools.language import packs
from tools.spoken.spelling import CURRENCIES, UNITS, spellings
from tools.spoken.splitting import LETTERED_POSTCODE, joined, split_codes
from tools.spoken.words import Found, Sentence


class Cue(Enum):
    ORDER = auto()
    POSTCODE = auto()
    PHONE = auto()
    AMOUNT = auto()
    OTHER = auto()  # A date, a count, a card, part of an email address.


CUES = {word: Cue[cue] for word, cue in packs.meanings("spoken.codes.cues").items()}
WEAK_CUES = {word: Cue[cue] for word, cue in packs.meanings("spoken.codes.weak_cues").items()}
CUE_REACH_WORDS = 7
AFTER_A_CUE = packs.words("spoken.codes.after_a_cue")
BEFORE_A_LATE_CUE = packs.words("spoken.codes.before_a_late_cue")
WHERE_TO_LOOK = {tuple(each.split()) for each in packs.listed("spoken.codes.where_to_look")}
BEFORE_A_MENTION = packs.words("spoken.codes.before_a_mention")
NEW_SUBJECT = packs.words("spoken.codes.new_subject")
LIST_LINKS = packs.words("spoken.codes.list_links")
BEFORE_A_TIME = packs.words("spoken.codes.before_a_time")
BEFORE_A_COUNT = packs.words("spoken.codes.before_a_count")
MONTHS = packs.words("spoken.codes.months")
APOLOGIES = packs.words("spoken.codes.apologies")
AROUND_APOLOGIES = packs.words("spoken.codes.around_apologies")
DENIAL = re.compile(rf"\b{packs.pattern('spoken.codes.denials')}$")
DAY_OR_YEAR = re.compile(r"\d{0,2}((19|20)\d\d)?")
TIME = re.compile(r"\d\d?[:h]\d\d")
WRITTEN_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/(\d\d){1,2}")


@dataclass(slots=True)
class Code:
    """Digits and capitals spelt by the words `first` to `last`; `named` if right after its cue."""

    value: str
    first: int
    last: int
    cue: Cue | None = None
    named: bool = False

    @property
    def digits(self) -> str:
        return re.sub(r"\D", "", self.value)

    def found(self, sentence: Sentence, value: str = "") -> Found:
        start, end = sentence.words[self.first].start, sentence.words[self.last].end
        return Found(value or self.value, start, end)


def codes(sentence: Sentence) -> list[Code]:
    result: list[Code] = []
    for stretch in spellings(sentence):
        cue = sentence.at(stretch[0].first - 1)
        for pieces in split_codes(stretch, is_named=cue in CUES or cue in WEAK_CUES):
            code = Code(joined(pieces), pieces[0].first, pieces[-1].last)
            before = result[-1] if result else None
            start = before.last + 1 if before else 0
            between = [word.text for word in sentence.words[start : code.first][-12:]]
            if DENIAL.search(" ".join(between)) and sentence.words[code.first].follows_on:
                continue
            if before and _is_correction(before, between, code, sentence):
                result[-1] = _corrected(before, code)
                continue
            # "Order 1043, postcode 75011, sorry, order 1042"
            earlier = result[-2] if len(result) > 1 else None
            is_named_again = earlier and earlier.cue and earlier.cue in map(CUES.get, between)
            if earlier and is_named_again and _is_correction(earlier, between, code, sentence):
                del result[-2]
            _label(code, sentence, between)
            if before and not code.cue and _is_listed(before, between, code):
                code.cue = before.cue
            if code.cue is not Cue.OTHER or len(code.value) > 2:  # "the 4 digits are" still cues.
                result.append(code)
    return result


def _is_correction(before: Code, between: list[str], code: Code, sentence: Sentence) -> bool:
    after = sentence.words[code.last + 1 : code.last + 2]
    if len(code.value) <= 2 and after and after[0].follows_on:  # "Sorry, 2 of them are broken"
        return False
    same_kind = before.cue or Cue.ORDER  # "order 1234, sorry, order 1243"
    words = {word for word in between if (CUES.get(word) or WEAK_CUES.get(word)) is not same_kind}
    words.discard(before.value)  # "1042, sorry, not 1042, 1043"
    return bool(words & APOLOGIES) and words <= APOLOGIES | AROUND_APOLOGIES


def _corrected(wrong: Code, right: Code) -> Code:
    """The caller says it again ("1234, no, 1243"), or only its end ("1234, sorry, 43")."""
    if len(right.value) <= 2 and len(wrong.digits) > 3:
        value = wrong.value[: -len(right.value)] + right.value
    elif right.value.isdecimal() and len(right.value) == len(wrong.digits):
        value = re.split(r"\d", wrong.value)[0] + right.value
    else:
        value = right.value
    return Code(value, wrong.first, right.last, wrong.cue, wrong.named)


def _is_listed(before: Code, between: list[str], code: Code) -> bool:
    """As in "orders 1042 and 1043"."""
    is_alike = len(before.digits) == len(code.digits)
    return is_alike and set(between) <= LIST_LINKS


def _label(code: Code, sentence: Sentence, between: list[str]) -> None:
    _, start, end = code.found(sentence)
    before = between[-1] if between else ""
    around = sentence.text[max(start - 1, 0) : start] + sentence.text[end : end + 2]
    if sentence.at(code.last + 1) in CURRENCIES or set(around) & set("€£$"):
        code.cue = Cue.AMOUNT
    elif (
        _is_count(code, sentence)
        or (before in BEFORE_A_TIME and TIME.fullmatch(sentence.text, start, end))
        or (before in MONTHS and DAY_OR_YEAR.fullmatch(code.value))
        or "@" in around
        or WRITTEN_DATE.fullmatch(sentence.text, start, end)
    ):
        code.cue = Cue.OTHER
    else:
        naming = [word for word in between[-3:] if word not in AFTER_A_CUE]
        code.named = (
            bool(naming)
            and (naming[-1] in CUES or naming[-1] in WEAK_CUES)
            and not set(sentence.words[code.first].gap) & set(",?!")
        )
        code.cue = _cue_before(between[-CUE_REACH_WORDS:]) or _cue_after(code, sentence)
        if not code.named and LETTERED_POSTCODE.fullmatch(code.value):
            code.cue = Cue.POSTCODE


def _is_count(code: Code, sentence: Sentence) -> bool:
    before = sentence.words[code.first - 1].written.lower() if code.first else ""
    after = sentence.at(code.last + 1)
    is_plural = len(after) > 3 and after.endswith(("s", "x"))
    is_counting = after in UNITS or after in MONTHS or (before in BEFORE_A_COUNT and is_plural)
    return is_counting and len(code.value) < 4


def _cue_before(words: list[str]) -> Cue | None:
    cue = None
    for index, word in enumerate(words):
        # In "the postcode for my order is", the order is only mentioned.
        mentioned = BEFORE_A_MENTION & set(words[max(index - 2, 0) : index])
        is_where_to_look = (*words[max(index - 2, 0) : index], word) in WHERE_TO_LOOK
        if word in CUES and not (
            is_where_to_look or (cue and mentioned and index < len(words) - 1)
        ):
            cue = CUES[word]
    weak = [WEAK_CUES[word] for word in words[-4:] if word in WEAK_CUES]
    if cue is Cue.ORDER and weak and NEW_SUBJECT & set(words[-5:]):
        return weak[-1]  # "about my order, and the last digits are"
    return cue or (weak[-1] if weak else None)


def _cue_after(code: Code, sentence: Sentence) -> Cue | None:
    """As in "75011 is my postcode", but not "1042 is broken, postcode 75011"."""
    if sentence.at(code.last + 1) not in BEFORE_A_LATE_CUE:
        return None
    clause = takewhile(lambda word: word.follows_on, sentence.words[code.last + 2 : code.last + 6])
    return next((CUES[word.text] for word in clause if word.text in CUES), None)
