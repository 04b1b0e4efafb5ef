"""How long staff take to close a case."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from orders.models import Case
from voiceapp.desk.models import Closing


@dataclass(frozen=True)
class Closings:
    count: int
    median: timedelta | None


def note(cases: QuerySet[Case]) -> None:
    """Bring these cases' closings up to date. One that is reopened has none."""
    Closing.objects.filter(case__in=cases.filter(state=Case.State.OPEN)).delete()
    unnoted = cases.exclude(state=Case.State.OPEN).filter(closing=None)
    rows = [
        Closing(case_id=pk, day=timezone.localdate(closed), took=max(closed - filed, timedelta()))
        for pk, filed, closed in unnoted.values_list("pk", "created_at", "closed_at")
        if closed
    ]
    Closing.objects.bulk_create(rows, ignore_conflicts=True)


def between(first: date, last: date) -> Closings:
    closed = Closing.objects.filter(day__range=(first, last))
    count = closed.count()
    middle = max(math.ceil(count / 2) - 1, 0)
    times = closed.order_by("took").values_list("took", flat=True)
    return Closings(count, next(iter(times[middle : middle + 1]), None))
