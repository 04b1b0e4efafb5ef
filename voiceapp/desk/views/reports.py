import csv
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from http import HTTPStatus
from typing import Any

from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import get_language_info
from django.utils.translation import gettext as _

from voiceapp.calls.entry import refusals
from voiceapp.calls.models import Call, Refusal
from voiceapp.desk import audit
from voiceapp.desk.reports import charts, closings, counting, figures, reasons, sheets
from voiceapp.desk.reports.figures import DAY, Figures
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.views.downloads import download
from voiceapp.desk.views.forms import RATING_CHOICES, PeriodForm

USUAL_PERIODS = (7, 30, 90)
MOST_QUESTIONS = 10
MOST_DAILY_BARS = 62
BYTE_ORDER_MARK = "\ufeff"  # without which Excel misreads accents

Outcome = Call.Outcome


@requires(Role.SUPERVISOR)
def reports(request: StaffRequest) -> HttpResponse:
    today = timezone.localdate()
    form = PeriodForm(request.GET)
    context: dict[str, Any] = {
        "form": form,
        "today": today,
        "usual_periods": [(days, today - DAY * (days - 1)) for days in USUAL_PERIODS],
    }
    if form.is_valid():
        period = form.cleaned_data
        context |= period | _report(**period) | {"form": PeriodForm(initial=period)}
    return render(request, "desk/reports.html", context)


@requires(Role.SUPERVISOR)
def spreadsheet(request: StaffRequest) -> HttpResponse:
    return _sheet(request, "calls", sheets.a_row_a_day)


@requires(Role.SUPERVISOR)
def call_list(request: StaffRequest) -> HttpResponse:
    response = _sheet(request, "each-call", sheets.a_row_a_call, opening=BYTE_ORDER_MARK)
    if response.status_code == HTTPStatus.OK:
        audit.log(request.user, audit.Action.CALL_LIST)
    return response


def _sheet(
    request: StaffRequest,
    name: str,
    rows: Callable[[date, date], Iterable[sheets.Row]],
    opening: str = "",
) -> HttpResponse:
    form = PeriodForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain")
    counting.count_ended_calls()
    first, last = form.cleaned_data["first"], form.cleaned_data["last"]
    response = download(f"{name}-{first}-to-{last}.csv", "text/csv", opening)
    csv.writer(response).writerows(rows(first, last))
    return response


def _report(first: date, last: date) -> dict[str, Any]:
    counting.count_ended_calls()
    days = figures.by_day(first, last)
    total = Figures.total(days.values())
    bars = days if len(days) <= MOST_DAILY_BARS else figures.by_week(days)
    shown = [each for each in Outcome if each != Outcome.ANSWERED or total.outcomes[each]]
    labels = [(outcome.value, str(outcome.label)) for outcome in shown]
    outcomes = {
        day: [(value, label, each.outcomes[value]) for value, label in labels]
        for day, each in bars.items()
    }
    waits = {
        day: [
            ("p95", _("19 answers in 20"), each.wait_p95_ms or 0),
            ("p50", _("Half of the answers"), each.wait_p50_ms or 0),
        ]
        for day, each in bars.items()
    }
    refused = refusals.between(first, last)
    return {
        "total": total,
        "by_week": bars is not days,
        "outcomes": [(outcome, total.outcomes[outcome]) for outcome in shown],
        "with_staff": total.outcomes[Outcome.WITH_STAFF] + total.outcomes[Outcome.CALLBACK],
        "reasons": _breakdown(total.reasons, reasons.label),
        "languages": _breakdown(total.languages, _language_name),
        "ratings": [(code, label, total.ratings[code]) for code, label in RATING_CHOICES],
        "rated": total.ratings.total(),
        "refused": sum(each.count for each in refused if each.cause not in Refusal.LET_THROUGH),
        "closings": closings.between(first, last),
        "tools": [
            (name, runs, total.tool_failures[name]) for name, runs in total.tool_runs.most_common()
        ],
        "calls_chart": charts.bar_chart(outcomes, stack=True),
        "waits_chart": charts.bar_chart(waits, stack=False),
        "refusals": refused,
        "questions_read": figures.QUESTIONS_READ,
        "questions": figures.unanswered_questions(first, last)[:MOST_QUESTIONS],
    }


def _breakdown(
    counts: Counter[str], label: Callable[[str], object]
) -> list[tuple[object, int, int]]:
    """Each label, its count, and the whole: the calls of version 1 are in no breakdown."""
    return [(label(key), count, counts.total()) for key, count in counts.most_common()]


def _language_name(code: str) -> object:
    return capfirst(get_language_info(code)["name_translated"])
