"""When a call has gone on too long, or its caller has been quiet for too long."""

from math import inf

KEYS_ALONE_IDLE_LIMITS = 2  # how many idle limits a call may last with keys and no words


class TimeLimits:
    def __init__(self, now: float, max_s: float, idle_s: float) -> None:
        self.nudged_at: float | None = None  # when we asked "Are you still there?"
        self.words_at = now  # when the caller last spoke, typed or pressed a button
        self._present_at = now
        self._idle_s = idle_s
        self._ends_at = now + max_s
        self._paused_at: float | None = None

    @property
    def ends_at(self) -> float:
        return self._ends_at if self._paused_at is None else inf

    @property
    def keys_count_until(self) -> float:
        return self.words_at + KEYS_ALONE_IDLE_LIMITS * self._idle_s

    def note_presence(self, now: float) -> None:
        """A sign of the caller that is not a turn. Like keys, it counts only for so long."""
        if now <= self.keys_count_until:
            self._present_at, self.nudged_at = now, None

    def idle_step_at(self, quiet_since: float) -> float:
        """When to ask whether the caller is there or, having asked, to hang up."""
        if self.nudged_at is None:
            return max(quiet_since, self._present_at) + self._idle_s / 3
        return self.nudged_at + self._idle_s * 2 / 3

    def set_paused(self, paused: bool, now: float) -> None:
        """Time with an operator does not count."""
        if self._paused_at is not None:
            self._ends_at += now - self._paused_at
        self._paused_at, self.words_at = now if paused else None, now
