"""Latency and failure rate of a tool's recent runs."""

import math
from dataclasses import dataclass

from django.db.models import Q

from tools.models import ToolConfig, ToolRun

BUDGET_MS = 3000  # a caller who waits longer thinks that the line has dropped
RECENT_RUNS = 500
FAILED = (ToolRun.State.FAILED, ToolRun.State.UNKNOWN)
NO_READ_BACK = Q(output__status__isnull=True) | ~Q(output__status="needs_confirmation")


@dataclass(frozen=True)
class Timings:
    runs: int
    median_ms: int
    p95_ms: int
    failure_rate: float

    @property
    def over_budget(self) -> bool:
        return self.p95_ms > BUDGET_MS


def timings_of(config: ToolConfig) -> Timings | None:
    runs = config.runs.filter(NO_READ_BACK)
    finished = runs.exclude(state__in=(ToolRun.State.PENDING, ToolRun.State.RUNNING))
    rows = finished.order_by("-started_at").values_list("duration_ms", "state")[:RECENT_RUNS]
    if not (times := sorted(ms for ms, _state in rows)):
        return None
    median, p95 = (times[math.ceil(share * len(times)) - 1] for share in (0.5, 0.95))
    return Timings(
        len(times), median, p95, sum(state in FAILED for _ms, state in rows) / len(times)
    )
