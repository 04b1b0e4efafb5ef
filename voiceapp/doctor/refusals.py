"""Callers who were lately refused, and why."""

from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from voiceapp.calls.entry import refusals
from voiceapp.doctor.findings import Finding, ok, warning

DAYS = 7


def refused_calls() -> Iterator[Finding]:
    today = timezone.localdate()
    totals = refusals.between(today - timedelta(days=DAYS - 1), today)
    for total in totals:
        last_at = timezone.localtime(total.last_at)
        when = {"day": date_format(last_at, "d F"), "time": f"{last_at:%H:%M}", "days": DAYS}
        tally = _("%(count)d in %(days)d days, the last on %(day)s at %(time)s")
        yield warning(
            f"{total.cause.label} ({tally % (when | {'count': total.count})}). {total.remedy}"
        )
    if not totals:
        yield ok(f"No call was refused in the last {DAYS} days.")
