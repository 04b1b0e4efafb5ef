import time


class RateLimit:
    """Limits how far a stream may run ahead of real time. Each frame has a cost in seconds."""

    FRAME_S = 0.002  # added to every cost, so that a flood of empty frames is limited too

    def __init__(self, burst_s: float = 60, speed: float = 2) -> None:
        self._burst_s, self._speed = burst_s, speed
        self._paid_until = 0.0

    def spend(self, cost_s: float) -> bool:
        now = time.monotonic()
        self._paid_until = max(self._paid_until, now) + (cost_s + self.FRAME_S) / self._speed
        return (self._paid_until - now) * self._speed <= self._burst_s
