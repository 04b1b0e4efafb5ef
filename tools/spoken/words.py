"""A text as words, with numbers in digits however they were said."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from text_to_num import find_numbers

from tools.language import packs

# An apostrophe stays inside its word, so that "it's 1042" does not spell S1042.
LETTERS = r"(?:[^\W\d_][\u0300-\u036f]*)+"
RESPELT = dict(packs.listed("spoken.words.respelt"))
WORD = re.compile(rf"(?i:{'|'.join(map(re.escape, RESPELT))})|\d+|{LETTERS}(?:['’]{LETTERS})*")

ONES = packs.words("spoken.words.ones")
ZEROS = packs.words("spoken.words.zeros")
SEVERAL_ZEROS = packs.words("spoken.words.several_zeros")
HOMOPHONES = packs.meanings("spoken.words.homophones")
REPEATS = {word: int(times) for word, times in packs.meanings("spoken.words.repeats").items()}
TIMES = packs.words("spoken.words.times")
THOUSAND = packs.words("spoken.words.thousand")
AFTER_HUNDREDS = packs.words("spoken.words.after_hundreds")
NUMBER_SPELLINGS = packs.listed("spoken.words.number_spellings")
# text2num would read these its own way: a decimal is for `quantities`, and a zero is one digit.
KEPT_FROM_TEXT2NUM = ZEROS | packs.words("spoken.words.not_for_text2num")
PREFIX = re.compile(r"[A-Z]{2,4}")
FEW = set("23456789")


class Found(NamedTuple):
    """A value in its canonical form, and where it was said: `text[start:end]`."""

    value: str
    start: int
    end: int


@dataclass(slots=True)
class Word:
    """`text` is in lower case with no accents, or in digits; `gap` is what came before it."""

    text: str
    written: str
    gap: str
    start: int
    end: int
    ordinal: bool = False
    is_run: bool = False  # one digit and a count of it: "six zeros"

    @property
    def is_number(self) -> bool:
        return self.text.isdecimal() and not self.ordinal

    @property
    def follows_on(self) -> bool:
        """No punctuation separates it from the word before."""
        return self.gap in ("", "-", "‑") or self.gap.isspace()


class Sentence:
    """A text, its words, and a way to search them with a regular expression."""

    def __init__(self, text: str, language: str) -> None:
        self.text = text
        self.language = packs.supported(language)
        self.words = _with_numbers(_split(text), self.language)
        self.words = _with_repeats(_with_homophones(_with_zeros(self.words)))

    def at(self, index: int) -> str:
        """The text of a word, or nothing past either end."""
        return self.words[index].text if 0 <= index < len(self.words) else ""

    def search(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], int, int]]:
        """Matches among the words and their punctuation, with their places in the text."""
        line, ends = self._line
        for match in pattern.finditer(line):
            first = bisect_right(ends, match.start())
            last = min(bisect_left(ends, match.end()), len(ends) - 1)
            if first <= last:
                yield match, self.words[first].start, self.words[last].end

    @cached_property
    def _line(self) -> tuple[str, list[int]]:
        pieces = [re.sub(r"\s+", " ", word.gap) + word.text for word in self.words]
        tail = self.text[self.words[-1].end :] if self.words else ""
        return "".join(pieces) + re.sub(r"\s+", " ", tail), list(accumulate(map(len, pieces)))


def plain(text: str, language: str) -> str:
    """Lower case, without accents or punctuation, and with number words as digits."""
    words = Sentence(text, language).words
    return " ".join(word.text for word in words if word.written != "#")


def fold(text: str) -> str:
    """Lower case, without accents or apostrophes."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.casefold().replace("œ", "oe"))
        text = "".join(str(unicodedata.decimal(c, c)) for c in letters if c.isalnum())
    return text.lower().replace("'", "")


def _split(text: str) -> list[Word]:
    words, position = [], 0
    for match in WORD.finditer(text):
        written, (start, end) = match[0], match.span()
        # "m²" and "½" hold no number that anyone dictated.
        folded = RESPELT.get(written.lower()) or fold(written)
        if folded and folded.isdecimal() == written.isdecimal():
            words.append(Word(folded, written, text[position:start], start, end))
            position = end
    return words


class _Token:
    """A word as text2num wants it."""

    __slots__ = ("word",)

    def __init__(self, word: Word) -> None:
        self.word = word

    def text(self) -> str:
        text = self.word.written.lower()
        for typed, expected in NUMBER_SPELLINGS:
            text = text.replace(typed, expected)
        return text

    def nt_separated(self, previous: "_Token") -> bool:
        if previous.word.text in THOUSAND and self.word.gap == ", ":
            return False
        return not self.word.follows_on

    def not_a_number_part(self) -> bool:
        return self.word.text in KEPT_FROM_TEXT2NUM


def _with_numbers(words: list[Word], language: str) -> list[Word]:
    result, position = [], 0
    for number in find_numbers([_Token(word) for word in words], language, 0):
        first, last = words[number.start], words[number.end - 1]
        written = " ".join(word.written for word in words[number.start : number.end])
        digits = re.sub(r"\D", "", number.text)
        result += words[position : number.start]
        result.append(Word(digits, written, first.gap, first.start, last.end, number.is_ordinal))
        position = number.end
    return result + words[position:]


def _with_zeros(words: list[Word]) -> list[Word]:
    edge = Word("", "", " ", 0, 0)
    for before, word, after in zip([edge, *words], words, [*words[1:], edge], strict=False):
        if word.text in ZEROS and (len(word.text) > 2 or _is_zero(before, word, after)):
            word.text = "0"
    return words


def _is_zero(before: Word, oh: Word, after: Word) -> bool:
    """It is in "ten oh five", but not in "Oh, 1042", "1042, oh sorry" or "O H S"."""
    digit_next = after.text in ZEROS or (after.is_number and len(after.text) == 1)
    letter_next = len(after.text) == 1 and not digit_next
    if oh.text == "o" and (letter_next or not after.gap or (before.text and not oh.gap)):
        return False
    if before.text in REPEATS or (before.is_number and len(before.text) < 4):
        is_spelt = letter_next and after.written.isupper() and after.text != "i"
        return oh.follows_on or digit_next or is_spelt or not after.text
    spelling = digit_next or (letter_next and len(before.text) == 1)
    return oh.text == "oh" and spelling and after.follows_on


def _with_homophones(words: list[Word]) -> list[Word]:
    """Read "6, 1, for, 0" as the digits that were said, but leave "9 to 5" alone."""
    is_digit = [False, False, *(w.is_number and len(w.text) == 1 for w in words), False, False]
    for index, word in enumerate(words):
        if word.text in HOMOPHONES:
            earlier, before, _, after, later = is_digit[index : index + 5]
            follows_prefix = index > 0 and PREFIX.fullmatch(words[index - 1].written)
            if after and ((before and (earlier or later)) or (follows_prefix and later)):
                word.text = HOMOPHONES[word.text]
            if _is_within_a_postcode(words[:index][-3:], words[index + 1 : index + 4]):
                word.text = HOMOPHONES.get(word.text, word.text)
    return words


def _is_within_a_postcode(before: list[Word], after: list[Word]) -> bool:
    """As "for" is in "LA9 for QT". No postcode ends in C, I, K, M, O or V."""
    opening, ending = (" ".join(word.written for word in each) for each in (before, after))
    is_ending = re.fullmatch(r"(?: ?(?![CIKMOV])[A-Z]){2}", ending)
    return bool(is_ending and re.search(r"\b[A-Z]{1,2} ?\d\d?$", opening))


def _with_repeats(words: list[Word]) -> list[Word]:
    """Read "double four" and "deux fois quatre" as 44, and "7400 and 99" as 7499."""
    result: list[Word] = []
    for word in words:
        before = result[-1].text if result else ""
        if before in REPEATS and word.is_number and len(word.text) == 1:
            result[-1] = _run(result[-1], word.text * REPEATS[before], word)
        elif word.text in SEVERAL_ZEROS and before in FEW and word.follows_on:
            result[-1] = _run(result[-1], "0" * int(before), word)
        elif before in TIMES and len(result) > 1 and _multiplies(result[-2], word):
            result.pop()
            result[-1] = _run(result[-1], word.text * int(result[-1].text), word)
        elif before in AFTER_HUNDREDS and len(result) > 1 and _completes(result[-2], word):
            result.pop()
            result[-1].text = result[-1].text[: -len(word.text)] + word.text
            result[-1].end = word.end
        else:
            result.append(word)
    return result


def _run(first: Word, digits: str, last: Word) -> Word:
    return replace(first, text=digits, end=last.end, is_run=True)


def _multiplies(times: Word, digit: Word) -> bool:
    """Not in "deux fois un article"."""
    return times.text in FEW and digit.text in FEW | {"0"} and digit.follows_on


def _completes(hundreds: Word, rest: Word) -> bool:
    return (
        hundreds.is_number
        and hundreds.text.endswith("00")
        and len(hundreds.text) > 2
        and rest.is_number
        and len(rest.text) <= 2
    )
