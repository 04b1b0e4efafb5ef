"""Whether faint words are the caller's, who may have a soft voice or have moved away.

What they mean is a poor guide, as anyone in the room may say "cancel it", and any words would do
for an address. But a caller who gets no answer says the same again, and other people do not.
"""

from collections import deque
from statistics import median

from rapidfuzz import fuzz

from tools import spoken
from voiceapp.providers.builtin.hearing.end_of_turn import Fit
from voiceapp.providers.builtin.hearing.utterance import Utterance

USUAL_DB = -25.0  # of the vowels of a caller who has not spoken yet: rather a soft one
SAME_WORDS = 80  # out of 100
WORDS_AROUND_AN_ANSWER = 4


class Background:
    def __init__(self, language: str) -> None:
        self._language = language
        self._levels: deque[float] = deque(maxlen=5)  # of the caller's last turns
        self._ignored = ""  # the last faint words, if no turn has come since

    @property
    def callers_db(self) -> float:
        return median(self._levels or [USUAL_DB])

    def is_callers(self, turn: Utterance, fit: Fit, *, was_asked: bool) -> bool:
        text = turn.heard
        is_yes_or_no = spoken.answer(text, self._language) is not None
        is_understood = fit not in (Fit.NOT_UNDERSTOOD, Fit.NO_ANSWER)
        if not self._levels:
            return is_yes_or_no or is_understood
        if fit is Fit.CONSENT:
            return False
        if is_understood and self._is_said_again(text):
            return True
        if is_yes_or_no and was_asked:
            return len(text.split()) <= WORDS_AROUND_AN_ANSWER
        values = (
            each for form in turn.expected for each in spoken.find(form, text, self._language)
        )
        around = (text[: each.start] + text[each.end :] for each in values)
        return any(len(rest.split()) <= WORDS_AROUND_AN_ANSWER for rest in around)

    def note(self, turn: Utterance) -> None:
        """Of speech that is over."""
        if not turn.text:
            self._ignored = turn.heard if turn.is_faint else self._ignored
            return
        if self._is_said_again(turn.text):  # so this is how loud they are now
            self._levels.clear()
        if not (turn.is_far and self._levels):
            self._levels.append(turn.level_db)
        self._ignored = ""

    def _is_said_again(self, text: str) -> bool:
        words = (spoken.plain(each, self._language) for each in (text, self._ignored))
        return bool(self._ignored) and fuzz.ratio(*words) >= SAME_WORDS
