"""The playback clock: what the caller has heard of what we sent.

Audio is sent faster than it plays, and no provider says when it has played. So we count: a sound
starts when the one before it ends. A client that acknowledges marks corrects the count.
"""

from dataclasses import dataclass

# How long past the count we wait for a mark, from a client that is known to answer them.
MARK_GRACE_S = 2.0


@dataclass(slots=True)
class Spoken:
    """The audio of one item of a response."""

    length_s: float = 0.0
    ends_at: float = 0.0

    def heard_s(self, now: float) -> float:
        return max(0.0, self.length_s - max(0.0, self.ends_at - now))


class Playback:
    def __init__(self, now: float) -> None:
        self.silent_at = now  # when the last sound ends
        self.speech_ends_at = now  # the same, leaving out the hold sound
        self.items: dict[str, Spoken] = {}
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
            if item_id not in self.items:
                self.items = {key: item for key, item in self.items.items() if item.ends_at > now}
                self.items[item_id] = Spoken()
            self.items[item_id].length_s += length_s
            self.items[item_id].ends_at = self.silent_at
        return starts_at

    def mark(self) -> str:
        self._marks += 1
        self._awaited = (f"m{self._marks}", self.silent_at)
        return self._awaited[0]

    def acknowledge(self, name: str, now: float) -> None:
        self._acknowledges = True
        if not self._awaited or name != self._awaited[0]:
            return
        drift = now - self._awaited[1]
        self._awaited = None
        self.silent_at += drift
        self.speech_ends_at += drift
        for item in self.items.values():
            item.ends_at += drift

    def clear(self, now: float) -> None:
        """Forget what is queued, marks too: a carrier echoes a cleared mark like a played one."""
        self.silent_at = min(self.silent_at, now)
        self.speech_ends_at = min(self.speech_ends_at, now)
        self.items = {}
        self._awaited = None
