"""Timing the caller's wait, from the end of their turn to the answer."""

from voiceapp.conversation.commands import RecordWait


class Stopwatch:
    def __init__(self) -> None:
        self.latest: RecordWait | None = None  # of the present turn
        self._turn = 0
        self._running = False
        self.began_at = self._silent_at = self._longest_s = 0.0
        self._first_at: float | None = None

    def start(self, at: float) -> None:
        self._turn += 1
        self._running = True
        self.began_at = self._silent_at = at
        self._first_at, self._longest_s, self.latest = None, 0.0, None

    def resume(self) -> None:
        """A tool was called, so whatever the agent has said in this turn was only a lead-in."""
        self._running = self._turn > 0

    def sound(self, starts_at: float, ends_at: float, *, answer: bool) -> RecordWait | None:
        silence_s, self._silent_at = starts_at - self._silent_at, ends_at
        if not self._running:
            return None
        self._longest_s = max(self._longest_s, silence_s)
        if self._first_at is None:
            self._first_at = starts_at
        if not answer:
            return None
        self._running = False
        waits = (self._first_at - self.began_at, starts_at - self.began_at, self._longest_s)
        self.latest = RecordWait(self._turn, *(max(0, round(1000 * wait)) for wait in waits))
        return self.latest
