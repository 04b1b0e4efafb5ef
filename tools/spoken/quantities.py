"""Amounts of money and whole numbers."""

import re
from collections.abc import Iterator
from decimal import Decimal

from tools.language import packs
from tools.spoken.codes import Cue, codes
from tools.spoken.spelling import CURRENCIES
from tools.spoken.words import ONES, Found, Sentence

CURRENCY = rf"(?:[€£$]|(?:{'|'.join(CURRENCIES)})\b)"
POINT, AND = packs.pattern("spoken.words.decimal_point"), packs.pattern("spoken.words.and")
ORDINAL = packs.pattern("spoken.words.ordinal_endings")
WHOLE = r"(?<![\w.,])(?P<whole>\d{1,3}(?:[,. ]\d{3}){1,3}|\d{1,12})(?!\d)"
AMOUNT = re.compile(
    rf"""{WHOLE}
    (?: (?:[.,]|[ ]{POINT}[ ]) (?P<fraction>\d[ ]?\d|\d)
      | (?:[ ]?{CURRENCY})? (?:[ ]{AND})? [ ] (?P<cents>0[ ]\d|\d\d?)
    )? (?!\w)""",
    re.VERBOSE,
)
INTEGER = re.compile(
    rf"(?<![\w.,])(?P<whole>\d{{1,3}}(?:,\d{{3}}){{1,3}}|\d{{1,12}}){ORDINAL}?(?![.,]?\d|\w)"
)


def amounts(sentence: Sentence) -> Iterator[Found]:
    """With two decimals: "fifty-five pounds twenty" and "55,20 €" are both 55.20."""
    cues = _cues_by_start(sentence)
    found = []
    for match, start, end in sentence.search(AMOUNT):
        # Outside any code there are only counts ("3 days") and the "one" of "one pound".
        if cues.get(start, None if match["cents"] else Cue.OTHER) in (Cue.AMOUNT, None):
            whole = re.sub(r"\D", "", match["whole"])
            fraction = match["fraction"] or (match["cents"] or "").zfill(2)
            amount = Decimal(f"{whole}.{fraction.replace(' ', '')}")
            found.append(Found(f"{amount:.2f}", start, end))
    return iter(sorted(found, key=lambda amount: cues.get(amount.start) is None))


def integers(sentence: Sentence) -> Iterator[Found]:
    """Ordinals count too, so "the second one" is 2. A mere "one" or "un" comes last."""
    cues = _cues_by_start(sentence)
    found = [
        Found(str(int(match["whole"].replace(",", ""))), start, end)
        for match, start, end in sentence.search(INTEGER)
    ]

    def doubt(number: Found) -> tuple[bool, bool]:
        is_article = sentence.text[number.start : number.end].lower() in ONES
        return cues.get(number.start) in (Cue.ORDER, Cue.POSTCODE, Cue.PHONE), is_article

    return iter(sorted(found, key=doubt))


def _cues_by_start(sentence: Sentence) -> dict[int, Cue | None]:
    """For each word of a code, what the code was said to be."""
    return {
        word.start: code.cue or (None if code.value[0].isdecimal() else Cue.ORDER)
        for code in codes(sentence)
        for word in sentence.words[code.first : code.last + 1]
    }
