"""What puts an email address right gives it away: "C-A-M-I-L-L-E", "Hotmail, not Gmail"."""

import re
from collections.abc import Iterator, Set

from tools.masking import shapes
from tools.masking.passage import Passage
from tools.masking.secrets import Secrets
from tools.masking.values import Reading, Topic
from tools.spoken.amendments import amended_email
from tools.spoken.spelt_words import spelt_words, with_spelling
from tools.spoken.words import Found, fold

TURNS_IN_MIND = 4  # of the caller's, after the address or its last correction
SHORTEST_WORD = 4  # a shorter one may be in the address by chance


class CorrectedEmails:
    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._address, self._turns_left = "", 0

    def expect(self, address: str) -> None:
        self._address, self._turns_left = address, TURNS_IN_MIND

    def look_in(
        self, passage: Passage, reading: Reading, asked: Set[Topic], *, learn: bool
    ) -> None:
        """Hide the words of a turn that spell or correct the last address."""
        if self._turns_left:
            self._hide(passage, reading, learn=learn)
        for found in shapes.emails(reading, asked) if learn else ():
            self.expect(found.value)

    def _hide(self, passage: Passage, reading: Reading, *, learn: bool) -> None:
        new = amended_email(self._address, passage.text, passage.language)
        found = [*self._spelt(reading), *(self._named(reading, new) if new else ())]
        passage.proofs += ((start, end) for _, start, end in found)
        if not learn:
            return
        self._turns_left -= 1
        for word, _start, _end in found:
            self._secrets.add(word)  # a tool's argument may quote the turn
        if found:
            self._secrets.add(new)
            self.expect(new or self._address)

    def _spelt(self, reading: Reading) -> Iterator[Found]:
        """But not the letters of "C-M-D 1042"."""
        for found in spelt_words(reading.sentence):
            is_in_a_code = any(found.start in range(*value.span) for value in reading.values)
            if not is_in_a_code and with_spelling(
                self._address, found.value, reading.sentence.language
            ):
                yield found

    def _named(self, reading: Reading, new: str) -> Iterator[Found]:
        addresses = fold(f"{self._address} {new}")
        for word in re.finditer(r"[^\W_]+", reading.sentence.text):
            if len(word[0]) >= SHORTEST_WORD and fold(word[0]) in addresses:
                yield Found(word[0], *word.span())
