"""Signs that a live call is going badly. Like `answers`, it reads what every provider gives."""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise

from tools.spoken import urgency
from voiceapp.calls.models import Call

RECENT_TURNS = 4
REPEATED = 2  # misses among the recent turns

Concern = Call.Concern


@dataclass(slots=True)
class _Turn:
    is_missed: bool = False
    reply: str = ""


class Concerns:
    """Misses are forgotten as the call recovers. Anger and urgent words last until it ends."""

    def __init__(self) -> None:
        self._heard: set[Concern] = set()
        self._turns = deque([_Turn()], maxlen=RECENT_TURNS)

    @property
    def current(self) -> list[str]:
        """The gravest first."""
        misses = sum(turn.is_missed for turn in self._turns)
        found = self._heard | ({Concern.MISSES} if misses >= REPEATED else set())
        return [concern.value for concern in Concern if concern in found]

    def turn_began(self) -> None:
        """One with no reply, such as a cough or half a sentence, is part of the next."""
        if self._turns[-1].reply:
            self._turns.append(_Turn())

    def caller_said(self, text: str) -> None:
        if urgency.is_urgent(text) or urgency.is_called_urgent(text):
            self._heard.add(Concern.URGENT)
        if urgency.is_angry(text):
            self._heard.add(Concern.ANGER)

    def agent_said(self, text: str) -> None:
        """To give the same reply twice running is a miss, whatever it says."""
        if text:
            self._turns[-1].reply = text
        for before, turn in pairwise(self._turns):
            turn.is_missed |= turn.reply == before.reply

    def missed(self) -> None:
        self._turns[-1].is_missed = True
