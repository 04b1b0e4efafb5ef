"""Order numbers, postcodes and phone numbers: which of a sentence's codes can be each."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tools.language import packs
from tools.spoken.codes import CUES, Code, Cue, codes
from tools.spoken.splitting import LETTERED_POSTCODE
from tools.spoken.words import Found, Sentence

LONGEST_ORDER_NUMBER = 40
# Five digits (France, the United States) or nine (ZIP+4), four and two letters (the Netherlands),
# or four alone (Belgium, Switzerland, Australia).
POSTCODE_SHAPES = [re.compile(shape) for shape in (r"\d{5}(\d{4})?|\d{4}[A-Z]{2}", r"\d{4}")]
DUTCH = re.compile(r"\d{4}[A-Z]{2}")
REGION = re.compile(r"^[A-Z]{1,2}(?=\d{5}(\d{4})?$)")  # "NY 10001", "F-75011"
# A British one ends in a digit and two letters, which settles what sounds alike: "A" or "eight".
AS_DIGIT, AS_LETTER = str.maketrans("AHO", "880"), str.maketrans("8", "A")
SHORT_WORDS = packs.words("spoken.words.short_words")
PLUS = packs.words("spoken.emails.signs.+")


def order_numbers(sentence: Sentence) -> Iterator[Found]:
    fitting = [code for code in _cued_first(sentence, Cue.ORDER) if _is_order_number(code)]
    if len(fitting) > 1 and not fitting[-1].named and DUTCH.fullmatch(fitting[-1].value):
        fitting.pop()
    # Beside "order 1042", a bare 1043 may be another order, but a house number is not.
    lengths = {len(code.digits) for code in fitting if code.named and code.digits}
    for code in sorted(fitting, key=_doubt):
        if code.cue or not lengths or len(code.digits) in lengths or code.value[0].isalpha():
            yield code.found(sentence)


def _is_a_figure_of_speech(code: Code, sentence: Sentence) -> bool:
    """As in "a thousand pieces"."""
    said = sentence.text[sentence.words[code.first].start : sentence.words[code.last].end]
    is_round = code.value.strip("0") == "1" and not any(map(str.isdigit, said))
    return is_round and not code.cue and code.last + 1 < len(sentence.words)


def _doubt(code: Code) -> tuple[bool, ...]:
    """A few letters may be a carrier, five bare digits a postcode, and "number 12" a house."""
    is_word = not code.digits and len(code.value) < 7
    is_zip = len(code.value) == 5 and code.value.isdecimal()
    return is_word, not code.named, len(code.value) < 3, is_zip, not code.digits


def _is_order_number(code: Code) -> bool:
    if not code.digits:
        shortest = 5 if code.named or code.last - code.first > 3 else 7
    else:
        shortest = 1 if code.named else 3
    return shortest <= len(code.value) <= LONGEST_ORDER_NUMBER


def postcodes(sentence: Sentence) -> Iterator[Found]:
    candidates = [_with_dutch_letters(c, sentence) for c in _cued_first(sentence, Cue.POSTCODE)]
    for code in candidates:
        mended = code.value[:-3] + code.value[-3:][:1].translate(AS_DIGIT)
        mended += code.value[-2:].translate(AS_LETTER)
        if LETTERED_POSTCODE.fullmatch(code.value):
            yield code.found(sentence)
        elif not code.value[-3:].isdecimal() and LETTERED_POSTCODE.fullmatch(mended):
            yield code.found(sentence, mended)
        elif (
            code.cue and code.digits and not REGION.match(code.value) and 3 <= len(code.value) <= 10
        ):
            yield code.found(sentence)
    for shape in POSTCODE_SHAPES:
        for code in candidates:
            if shape.fullmatch(value := REGION.sub("", code.value)):
                yield code.found(sentence, value)


def _with_dutch_letters(code: Code, sentence: Sentence) -> Code:
    """Typed in lower case, the end of "1012 ab" looks like a word."""
    after = sentence.at(code.last + 1)
    if re.fullmatch(r"\d{4} [a-z]{2}", f"{code.value} {after}") and after not in SHORT_WORDS:
        return Code(code.value + after.upper(), code.first, code.last + 1, code.cue)
    return code


def phones(sentence: Sentence) -> Iterator[Found]:
    """Digits, after a plus sign if one was said."""
    # "My number is" cues an order, so only "order 1234567" rules a phone number out.
    for code in sorted(codes(sentence), key=lambda code: code.cue is not Cue.PHONE):
        fits = code.cue in (Cue.PHONE, Cue.ORDER, None)
        fits = fits and CUES.get(sentence.at(code.first - 1)) is not Cue.ORDER
        if fits and code.value.isdecimal() and 7 <= len(code.value) <= 15:
            plus = "+" in sentence.words[code.first].gap or sentence.at(code.first - 1) in PLUS
            yield code.found(sentence, "+" * plus + code.value)


def phone_digits(sentence: Sentence) -> Iterator[Found]:
    """The last four digits, whether the caller gave those or the whole number."""
    for code in _cued_first(sentence, Cue.PHONE):
        length = len(code.value)
        if code.value.isdecimal() and (length == 4 or (4 if code.cue else 9) < length <= 15):
            yield code.found(sentence, code.value[-4:])


def card_numbers(sentence: Sentence, is_asked_for: bool) -> Iterator[Found]:
    """A loyalty or gift card's, whole, though it is read out in groups."""
    whole: list[Code] = []
    for code in codes(sentence):
        if whole and whole[-1].last + 1 == code.first:
            whole[-1] = replace(whole[-1], value=whole[-1].value + code.value, last=code.last)
        elif code.digits and (code.cue is Cue.OTHER or is_asked_for):
            whole.append(code)
    is_named = any(CUES.get(word.text) is Cue.OTHER for word in sentence.words)
    return (code.found(sentence) for code in whole if is_named or is_asked_for)


def _cued_first(sentence: Sentence, cue: Cue) -> list[Code]:
    """The codes said to be of this kind, then those not said to be anything."""
    spelt = [each for each in codes(sentence) if not _is_a_figure_of_speech(each, sentence)]
    if len(spelt) == 1 and spelt[0].cue in (Cue.ORDER, Cue.PHONE) and _is_vague(sentence):
        spelt[0].cue = cue if spelt[0].cue is cue else None
    fitting = [code for code in spelt if code.cue in (cue, None)]
    return sorted(fitting, key=lambda code: code.cue is None)


def _is_vague(sentence: Sentence) -> bool:
    """Such as "the number is 4821", which may answer any question."""
    return not any(word.text in CUES for word in sentence.words)
