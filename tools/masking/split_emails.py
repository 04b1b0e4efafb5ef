"""An email address that comes over several turns: "jane dot doe", then "at example dot com"."""

import re
from collections import deque
from collections.abc import Callable, Hashable, Set

from tools.masking import shapes
from tools.masking.cards import Span
from tools.masking.passage import Passage
from tools.masking.secrets import Secrets
from tools.masking.values import Reading, Topic
from tools.spoken import FORMATS
from tools.spoken.emails import SIGNS
from tools.spoken.words import Sentence

MOST_TURNS = 8
LONGEST_ADDRESS_CHARS = 300  # as it is said
WRITTEN_SIGN = re.compile(r"@|\w[._]\w")
# Whichever way an address breaks off, one of these completes it.
ENDINGS = ("@example.com", " x@example.com", " example.com", ".com", " com")
PUNCTUATION = " .,!?…"  # a recogniser ends every turn with some


class SplitEmails:
    def __init__(self, secrets: Secrets, on_address: Callable[[str], None]) -> None:
        self.revisions = 0  # of how earlier turns read
        self._secrets, self._on_address = secrets, on_address
        self._turns: deque[tuple[Hashable, Passage]] = deque()  # each runs on from the one before

    def take_turn(
        self, key: Hashable, passage: Passage, reading: Reading, asked: Set[Topic]
    ) -> None:
        """Hide an address that this turn completes, or doubt one that it may begin."""
        turns = self._turns
        if key is not None and turns and turns[-1][0] == key:
            turns.pop()
        if turns and not _runs_on(turns[-1][1], reading.sentence):
            self._forget(len(turns))
        turns.append((key, passage))
        self._forget(len(turns) - MOST_TURNS)
        if len(turns) == 1 and not _has_sign(reading.sentence):
            return
        text, offsets = self._joined()
        if len(turns) > 1:
            for address, start, end in shapes.emails(Reading(text, passage.language), asked):
                self._hide(address, (start, end), offsets)
        is_expected = Topic.EMAIL in {*asked, *(each.topic for each in reading.mentions)}
        if unfinished := _unfinished(text, passage.language, is_expected):
            span, is_sure = unfinished
            for turn, part in self._parts(span, offsets):
                (turn.proofs if is_sure else turn.doubts).append(part)
                self.revisions += turn is not passage

    def _joined(self) -> tuple[str, list[int]]:
        """The turns as one text, and where in it each begins."""
        text, offsets = "", []
        for _, turn in self._turns:
            is_written_on = turn.text[:1] in ".@_" or text[-1:] in "@_"
            text += "" if is_written_on else " "
            offsets.append(len(text))
            text += turn.text.rstrip(PUNCTUATION)
        return text, offsets

    def _parts(self, span: Span, offsets: list[int]) -> list[tuple[Passage, Span]]:
        """Each turn's share of a span of the joined text."""
        parts = []
        for (_, turn), offset in zip(self._turns, offsets, strict=True):
            length = len(turn.text.rstrip(PUNCTUATION))
            start, end = max(span[0] - offset, 0), min(span[1] - offset, length)
            if start < end:
                parts.append((turn, (start, end)))
        return parts

    def _hide(self, address: str, span: Span, offsets: list[int]) -> None:
        self._secrets.add(address)
        self._on_address(address)
        self.revisions += 1
        parts = self._parts(span, offsets)
        for turn, part in parts:
            turn.proofs.append(part)
        first, (start, end) = parts[0]
        if _has_sign(Sentence(opening := first.text[start:end], first.language)):
            self._secrets.add(opening)  # the agent may have repeated it, or given it to a tool

    def _forget(self, count: int) -> None:
        for _ in range(count):
            _key, turn = self._turns.popleft()
            self.revisions += bool(turn.doubts)
            turn.doubts = []


def _has_sign(sentence: Sentence) -> bool:
    return bool(WRITTEN_SIGN.search(sentence.text)) or any(w.text in SIGNS for w in sentence.words)


def _runs_on(earlier: Passage, later: Sentence) -> bool:
    """There is a sign where they meet, or the spelling goes on."""
    ending = re.findall(r"\w+|[@_]", earlier.text[-40:].lower())[-1:] or [""]
    last, first = ending[0], later.at(0)
    is_written = last in ("@", "_") or later.text[:1] in (".", "@", "_")
    return is_written or last in SIGNS or first in SIGNS or len(last) == len(first) == 1


def _unfinished(text: str, language: str, is_expected: bool) -> tuple[Span, bool] | None:
    """The text's end, if it reads as the start of an address, and whether it surely is one.

    Any word could be that, so it must have a sign, and more than an "at" unless one is expected.
    """
    skipped = max(len(text) - LONGEST_ADDRESS_CHARS, 0)
    for ending in ENDINGS:
        for address, start, end in FORMATS["email"](Sentence(text[skipped:] + ending, language)):
            said, name = text[skipped + start :], address.partition("@")[0]
            if skipped + end > len(text) and _has_sign(Sentence(said, language)):
                is_sure = "@" in said or (is_expected and not name.removesuffix(".x").isalnum())
                if is_sure or is_expected or not name.isalnum():
                    return (skipped + start, len(text)), is_sure
    return None
