"""The playback clock: what the caller has heard of what we sent.

Audio is sent faster than it plays, and no provider says when it has played. So we count: a sound
starts when the one before it ends. A client that acknowledges marks corrects the count.
"""

from dataclasses import dataclass, field
from itertools import pairwise

# How long past the count we wait for a mark, from a client that is known to answer them.
MARK_GRACE_S = 2.0
NOTICED_AFTER_S = 0.7  # an answer that is cut sooner than this counts as unsaid
TRAILING_SILENCE_S = 0.3  # speech that is cut this near its end was heard whole
MOST_WORDS_A_SECOND = 4


@dataclass(slots=True)
class Spoken:
    """The audio of one item of a response."""

    length_s: float = 0.0
    ends_at: float = 0.0
    # Pairs of seconds and the words said by then, where the provider knows them.
    alignment: list[tuple[float, int]] = field(default_factory=list)

    def heard_s(self, now: float) -> float:
        return max(0.0, self.length_s - max(0.0, self.ends_at - now))

    def words_heard(self, now: float, words: int, *, all_audio_came: bool) -> int:
        heard_s = self.heard_s(now)
        if heard_s < min(NOTICED_AFTER_S, self.length_s) or not heard_s:
            return 0
        if not (all_audio_came or self.alignment):  # the words may be far ahead of their audio
            words = min(words, int(self.length_s * MOST_WORDS_A_SECOND))
        points = [(0.0, 0), *self.alignment, (self.length_s, words)]
        (from_s, first), (to_s, last) = next(p for p in pairwise(points) if heard_s <= p[1][0])
        return first + int((last - first) * ((heard_s - from_s) / (to_s - from_s)))


class Playback:
    def __init__(self, now: float) -> None:
        self.silent_at = now  # when the last sound ends
        self.speech_ends_at = now  # the same, leaving out the hold sound
        self.items: dict[str, Spoken] = {}
        self.may_stall = False  # the client rides out a bad network, so the count may be far ahead
        self._marks = 0
        self._awaited: tuple[str, float] | None = None  # the last mark, and when it should play
        self._acknowledges = False

    @property
    def drained_at(self) -> float:
        """When all speech will have been heard."""
        late = self._awaited and self._acknowledges
        return self.speech_ends_at + (MARK_GRACE_S if late else 0.0)

    def add(self, length_s: float, now: float, *, speech: bool, item_id: str = "") -> float:
        """Queue a sound, and return when it starts."""
        starts_at = max(now, self.silent_at)
        self.silent_at = starts_at + length_s
        if speech:
            self.speech_ends_at = self.silent_at
        if item_id:
            item = self.item(item_id, now)
            item.length_s, item.ends_at = item.length_s + length_s, self.silent_at
        return starts_at

    def item(self, item_id: str, now: float) -> Spoken:
        if item_id not in self.items:
            self.items = {key: item for key, item in self.items.items() if item.ends_at > now}
            self.items[item_id] = Spoken()
        return self.items[item_id]

    def mark(self) -> str:
        self._marks += 1
        self._awaited = (f"m{self._marks}", self.silent_at)
        return self._awaited[0]

    def acknowledge(self, name: str, now: float) -> None:
        self._acknowledges = True
        if not self._awaited or name != self._awaited[0]:
            return
        self._delay(now - self._awaited[1])
        self._awaited = None

    def allow_for_stall(self, now: float) -> None:
        """Whatever the count says, speech whose mark has not come back is still playing."""
        if self.may_stall and self._acknowledges and self._awaited:
            self._delay(max(0.0, now + 2 * TRAILING_SILENCE_S - self._awaited[1]))

    def clear(self, now: float) -> None:
        """Forget what is queued, marks too: a carrier echoes a cleared mark like a played one."""
        self.silent_at = min(self.silent_at, now)
        self.speech_ends_at = min(self.speech_ends_at, now)
        self.items = {}
        self._awaited = None

    def _delay(self, by_s: float) -> None:
        self.silent_at += by_s
        self.speech_ends_at += by_s
        for item in self.items.values():
            item.ends_at += by_s
