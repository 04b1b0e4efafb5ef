"""The codes in a sentence, each with what the caller said it was, after their corrections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from tools.spoken.spelling import Piece, spellings
from tools.spoken.words import Found, Sentence, vocabulary


class Cue(Enum):
    ORDER = auto()
    POSTCODE = auto()
    PHONE = auto()
    AMOUNT = auto()
    OTHER = auto()  # A date, a count, a card, part of an email address.


def _cues(**words: str) -> dict[str, Cue]:
    return {word: Cue[cue] for cue, listed in words.items() for word in listed.split()}


CUES = _cues(
    ORDER="order orders commande commandes reference ref invoice facture",
    POSTCODE="postcode postcodes postal zip zipcode cp",
    PHONE="phone telephone mobile cell cellphone landline portable tel fixe",
    AMOUNT="total amount montant",
    OTHER="card carte",
)
# These count only when no word above does: "phone number", "order ending in".
WEAK_CUES = _cues(
    ORDER="number numero hash parcel package colis",
    PHONE="digits chiffres ending ends termine finit",
    AMOUNT="cost coute",
)
CUE_REACH_WORDS = 7
CURRENCIES = vocabulary("euro euros eur pound pounds quid gbp dollar dollars bucks usd livres")
MONTHS = vocabulary(
    "january february march april june july august september october november december janvier "
    "fevrier mars avril mai juin juillet aout septembre octobre novembre decembre"
)
UNITS = MONTHS | vocabulary(
    "day days week weeks month months hours minutes times items digits percent jour jours semaine "
    "semaines mois heures fois articles chiffres derniers"
)
APOLOGIES = vocabulary(
    "no sorry mean meant actually rather wait correction oops make scratch non pardon plutot "
    "desole desolee excusez dire attendez enfin trompe trompee"
)
AROUND_APOLOGIES = vocabulary(
    "i im its it is thats that oh ah uh um er or wrong "
    "je veux voulais me suis moi cest euh ou le la"
)
# The British and Canadian forms, which nothing else resembles.
LETTERED_POSTCODE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]?\d[A-Z]{2}|[A-Z]\d[A-Z]\d[A-Z]\d")
DAY_OR_YEAR = re.compile(r"\d{0,2}((19|20)\d\d)?")
THOUSANDS_AND_REST = re.compile(r"[1-9]\d?000 [1-9]\d\d?")  # "1000, 42" was said as 1042.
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
        for pieces in _parted(stretch):
            code = Code(_joined(pieces), pieces[0].first, pieces[-1].last)
            before = result[-1] if result else None
            start = before.last + 1 if before else 0
            between = [word.text for word in sentence.words[start : code.first][-12:]]
            if _is_denied(between):
                continue
            if before and _is_correction(between, code, sentence):
                result[-1] = _corrected(before, code)
                continue
            _label(code, sentence, between)
            if before and not code.cue and _is_listed(before, between, code):
                code.cue = before.cue
            if code.cue is not Cue.OTHER or len(code.value) > 2:  # "the 4 digits are" still cues.
                result.append(code)
    return result


def _joined(pieces: list[Piece]) -> str:
    parts = [piece.characters for piece in pieces]
    if len(parts) > 1 and THOUSANDS_AND_REST.fullmatch(" ".join(parts[-2:])):
        parts[-2] = parts[-2][: -len(parts[-1])]
    return "".join(parts)


def _parted(stretch: list[Piece]) -> Iterator[list[Piece]]:
    """Part two codes said in one breath: "CMD-1042, 75011", "1042 SW1A 1AA"."""
    start = index = 0
    five_digits_at = _closing_five_digits(stretch)
    while index < len(stretch):
        if end := _postcode_end(stretch, index):
            if start < index:
                yield stretch[start:index]
            yield stretch[index:end]
            start = index = end
            continue
        if start < index and (index == five_digits_at or _starts_another(stretch, index)):
            yield stretch[start:index]
            start = index
        index += 1
    if start < len(stretch):
        yield stretch[start:]


def _postcode_end(stretch: list[Piece], index: int) -> int:
    """Where a lettered postcode that starts here ends, if one does and is not inside a code."""
    if not stretch[index].characters.isalpha() or (index and " " not in stretch[index].gap):
        return 0
    spelt = ""
    for end, piece in enumerate(stretch[index : index + 7], index + 1):
        spelt += piece.characters
        if LETTERED_POSTCODE.fullmatch(spelt) and (end == len(stretch) or " " in stretch[end].gap):
            return end
    return 0


def _starts_another(stretch: list[Piece], index: int) -> bool:
    before, piece = stretch[index - 1].characters, stretch[index]
    if " " not in piece.gap or not before.isdecimal() or len(before) < 4:
        return False
    if THOUSANDS_AND_REST.fullmatch(f"{before} {piece.characters}"):
        return False
    if not piece.characters.isdecimal():  # The next one's prefix, unless it ends "1012 AB".
        return piece.gap != " " or len(piece.characters) > 2
    return piece.gap != " " and (len(piece.characters) > 1 or index < len(stretch) - 1)


def _closing_five_digits(stretch: list[Piece]) -> int | None:
    """Where five digits start that are set apart from a short number: "10 42, 7 5 0 1 1"."""
    pauses = [i for i, piece in enumerate(stretch) if i and piece.gap.strip() in (",", ".")]
    index = pauses[0] if len(pauses) == 1 else len(stretch) - 1
    both = f"{_joined(stretch[:index])} {_joined(stretch[index:])}"
    fits = " " in stretch[index].gap and re.fullmatch(r"[A-Z]*[1-9]\d{3,6} \d{5}", both)
    return index if fits else None


def _is_denied(between: list[str]) -> bool:
    return between[-1:] in (["not"], ["pas"], ["isnt"]) or between[-2:] in (
        ["pas", "la"],
        ["pas", "le"],
        ["not", "order"],
    )


def _is_correction(between: list[str], code: Code, sentence: Sentence) -> bool:
    after = sentence.words[code.last + 1 : code.last + 2]
    if len(code.value) <= 2 and after and after[0].follows_on:  # "Sorry, 2 of them are broken"
        return False
    words = set(between)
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
    return set(between) <= {"and", "or", "et", "ou", "la"} and len(before.digits) == len(
        code.digits
    )


def _label(code: Code, sentence: Sentence, between: list[str]) -> None:
    _, start, end = code.found(sentence)
    after = [sentence.at(code.last + step) for step in range(1, 6)]
    before = between[-1] if between else ""
    around = sentence.text[max(start - 1, 0) : start] + sentence.text[end : end + 2]
    if after[0] in CURRENCIES or set(around) & set("€£$"):
        code.cue = Cue.AMOUNT
    elif (
        (after[0] in UNITS and len(code.value) < 4)
        or (before in MONTHS and DAY_OR_YEAR.fullmatch(code.value))
        or "@" in around
        or WRITTEN_DATE.fullmatch(sentence.text, start, end)
    ):
        code.cue = Cue.OTHER
    else:
        naming = [word for word in between[-3:] if word not in ("is", "no", "est", "le", "la")]
        code.named = (
            bool(naming)
            and (naming[-1] in CUES or naming[-1] in WEAK_CUES)
            and not set(sentence.words[code.first].gap) & set(",?!")
        )
        code.cue = _cue_before(between[-CUE_REACH_WORDS:]) or _cue_after(after)
        if not code.named and LETTERED_POSTCODE.fullmatch(code.value):
            code.cue = Cue.POSTCODE


def _cue_before(words: list[str]) -> Cue | None:
    cue = None
    for index, word in enumerate(words):
        # In "the postcode for my order is", the order is only mentioned.
        mentioned = {"for", "of", "on", "de", "pour", "sur"} & set(words[max(index - 2, 0) : index])
        if word in CUES and not (cue and mentioned and index < len(words) - 1):
            cue = CUES[word]
    weak = [WEAK_CUES[word] for word in words[-4:] if word in WEAK_CUES]
    if cue is Cue.ORDER and weak and {"and", "et", "last", "derniers"} & set(words[-5:]):
        return weak[-1]  # "about my order, and the last digits are"
    return cue or (weak[-1] if weak else None)


def _cue_after(words: list[str]) -> Cue | None:
    """As in "75011 is my postcode"."""
    if words[0] not in ("is", "thats", "est", "cest"):
        return None
    return next((CUES[word] for word in words if word in CUES), None)
