"""The state of the connection to the provider, and what to try when it fails."""

from math import inf

from voiceapp.conversation.commands import Connect, GiveUp

CONNECT_S = 15.0
RETRY_AFTER_S = (0.0, 0.5, 2.0)
# A connection that lasted this long was stable, so its loss starts the count of retries afresh.
STABLE_AFTER_S = 60.0
# Renewal needs a quiet moment, so we start to look for one well before the provider's limit.
RENEW_AT_SHARE = 0.85


class Connection:
    def __init__(self, fallbacks: int) -> None:
        self.up = False
        self.failures = 0  # in a row, with no answer between them
        self.ready_by = inf
        self._fallbacks = fallbacks
        self._up_at = self._limit_s = 0.0

    @property
    def renew_at(self) -> float:
        return self._up_at + RENEW_AT_SHARE * self._limit_s if self.up else inf

    def connect(self, now: float, *, fall_back: bool = False, after_s: float = 0.0) -> Connect:
        self.up, self.ready_by = False, now + after_s + CONNECT_S
        return Connect(fall_back, after_s)

    def ready(self, now: float, limit_s: float) -> None:
        self.up, self.ready_by, self._up_at, self._limit_s = True, inf, now, limit_s

    def close(self) -> None:
        self.up, self.ready_by = False, inf

    def lost(self, now: float, *, retry: bool) -> Connect | GiveUp:
        if self.up and now - self._up_at > STABLE_AFTER_S:
            self.failures = 0
        if retry and self.failures < len(RETRY_AFTER_S):
            self.failures += 1
            return self.connect(now, after_s=RETRY_AFTER_S[self.failures - 1])
        self.failures = 0
        if self._fallbacks:
            self._fallbacks -= 1
            return self.connect(now, fall_back=True)
        self.close()
        return GiveUp()
