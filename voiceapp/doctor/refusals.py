"""Callers who were lately refused, and why."""

from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone

from voiceapp.calls.entry import refusals
from voiceapp.doctor.findings import Finding, ok, warning

DAYS = 7


def refused_calls() -> Iterator[Finding]:
    today = timezone.localdate()
    totals = refusals.between(today - timedelta(days=DAYS - 1), today)
    for total in totals:
        yield warning(
            f"{total.cause.label} ({total.count} in {DAYS} days, the last on "
            f"{timezone.localtime(total.last_at):%d %B at %H:%M}). {total.remedy}"
        )
    if not totals:
        yield ok(f"No call was refused in the last {DAYS} days.")
