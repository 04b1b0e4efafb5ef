"""Whether a call stands on an answer.

It is read from tools' results and from what was said, which every provider gives alike. Only a tool
can give an answer: what a model says without one may have been made up.
"""

import re
import unicodedata
from collections.abc import Callable

from tools.language import packs
from tools.results import NEXT_STEP, Done, Failed, NeedsConfirmation, Result
from tools.spoken import urgency
from voiceapp.calls.record.protests import is_protest

MISS = re.compile(rf"\b{packs.pattern('outcomes.misses')}(?!\w)")
ASK = re.compile(rf"\b{packs.pattern('outcomes.asks')}(?!\w)")
OPENING_CHARS = 30  # further into an answer, "I don't know" only qualifies it


def is_miss(reply: str) -> bool:
    return bool(MISS.search(_plain(reply)))


def is_ask(reply: str) -> bool:
    return bool(ASK.search(_plain(reply)))


class Answers:
    def __init__(self, on_miss: Callable[[], None] = lambda: None) -> None:
        self._on_miss = on_miss
        self.has_caller_spoken = False
        self.is_left_with_staff = False
        self._is_answered = False
        self._is_question_open = False  # the caller has asked, and nothing has been said since
        self._has_replied = False  # to the latest turn
        self._found: list[Done] = []  # and not yet told
        self._telling: list[Done] = []  # in reply to the latest turn
        self._facts: set[str] = set()
        self._is_held_up = False  # in the latest turn, a tool asked for more, refused or failed
        self._read_back = ""  # the latest

    @property
    def ends_on_one(self) -> bool:
        return self._is_answered and not self._is_question_open

    def turn_began(self) -> None:
        self._telling, self._has_replied, self._is_held_up = [], False, False

    def caller_said(self, text: str) -> None:
        """A turn's words may come after the reply to them."""
        self.has_caller_spoken |= bool(text)
        self._is_question_open |= text.rstrip().endswith("?") and not self._has_replied
        is_answered_anew = self._found or self._telling
        if not is_answered_anew and (is_protest(text) or urgency.is_angry(text)):
            self._left_open()

    def agent_said(self, text: str) -> None:
        if not (reply := _plain(text)):
            return
        self._has_replied, self._is_question_open = True, False
        if self._read_back and self._read_back in reply:
            self._left_open()  # whatever was answered before it
            return
        if self._found:
            self._telling, self._found, self._is_answered = self._found, [], True
        if self._telling:
            miss, found = MISS.search(reply), _plain(str([each.json for each in self._telling]))
            if miss and miss.start() < OPENING_CHARS and miss[0] not in found:
                self.missed()
        elif not self._is_held_up and any(fact in reply for fact in self._facts):
            self._is_answered = True
        elif MISS.search(reply):
            self.missed()
        elif ASK.search(reply):
            self._left_open()

    def tool_finished(self, result: Result, role: str) -> None:
        self._is_held_up |= not isinstance(result, Done)
        if isinstance(result, NeedsConfirmation):
            self._read_back = _plain(result.question)
        if role == "goodbye":
            self._is_question_open = False
        elif isinstance(result, Done) and role != "person":
            self._found.append(result)
            self._facts |= set(filter(None, map(_plain, result.facts.values())))
            self.is_left_with_staff |= NEXT_STEP in result.facts
        elif isinstance(result, Failed):
            self.missed()
            self.is_left_with_staff |= result.code == "outcome_unknown"
        else:
            self._left_open()

    def missed(self) -> None:
        self._left_open()
        self._on_miss()

    def _left_open(self) -> None:
        """There is no answer yet, though nothing may be wrong: a detail was asked for, say."""
        self._is_answered, self._found, self._telling = False, [], []


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join(re.sub("['’\u0300-\u036f]", "", letters).split())
