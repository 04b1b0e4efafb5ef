"""Finding a known secret again, however it is said. It takes no longer when there are many."""

import re
from collections.abc import Iterator

from tools.masking.cards import Span, is_known, span
from tools.masking.values import Reading
from tools.spoken import FORMATS
from tools.spoken.spelling import Piece
from tools.spoken.words import Sentence

CODE_FORMATS = ("postcode", "phone-digits", "email")
SHORTEST, LONGEST = 3, 254


class Secrets:
    def __init__(self) -> None:
        self._codes: set[str] = set()
        self._openings: set[str] = set()
        self._amounts: set[str] = set()  # apart, so that the code 123 does not hide the price 1.23

    def __len__(self) -> int:
        return len(self._codes) + len(self._amounts)

    def add(self, code: str) -> None:
        if len(code := _bare(code)[:LONGEST]) >= SHORTEST:
            self._codes.add(code)
            self._openings.update(code[:length] for length in range(1, len(code) + 1))

    def add_amount(self, amount: str) -> None:
        self._amounts.add(amount)

    def add_as_said(self, secret: str, language: str) -> None:
        """A tool's argument may be as the caller said it, so take each reading of it."""
        sentence = Sentence(secret, language)
        self.add(secret)
        self.add("".join(word.text for word in sentence.words))
        for name in ("email",) if "@" in secret else CODE_FORMATS:
            for found in FORMATS[name](sentence):
                self.add(found.value)
        if "@" not in secret:
            self._amounts.update(found.value for found in FORMATS["amount"](sentence))

    def found_in(self, reading: Reading) -> list[Span]:
        if not self:
            return []
        spans = list(self._codes_in(reading))
        if spans:
            innocent = {
                place
                for value in reading.values
                if value.is_money or (value.is_reference and is_known(value.characters))
                for place in range(*value.span)
            }
            spans = [(start, end) for start, end in spans if not {start, end - 1} <= innocent]
        amounts = FORMATS["amount"](reading.sentence) if self._amounts else ()
        return spans + [(start, end) for amount, start, end in amounts if amount in self._amounts]

    def _codes_in(self, reading: Reading) -> Iterator[Span]:
        sentence = reading.sentence
        for name in CODE_FORMATS if reading.stretches else ("email",):
            for found in FORMATS[name](sentence):
                if _bare(found.value) in self._codes:
                    yield found.start, found.end
        # Also wherever their characters come in a row, whatever the caller said they were.
        words = [Piece(word.text.upper(), i, i, word.gap) for i, word in enumerate(sentence.words)]
        for pieces in [words, *reading.stretches]:
            for first in range(len(pieces)):
                spelt = ""
                for last in range(first, len(pieces)):
                    spelt += pieces[last].characters
                    if spelt not in self._openings:
                        break
                    if spelt in self._codes:
                        yield span(sentence, pieces[first], pieces[last])


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()
