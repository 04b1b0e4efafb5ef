import csv
from datetime import date
from typing import Any

from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.utils import timezone

from voiceapp.calls.entry import refusals
from voiceapp.calls.models import Call
from voiceapp.desk.reports import charts, figures
from voiceapp.desk.reports.figures import DAY, Figures
from voiceapp.desk.roles import Role, StaffRequest, requires
from voiceapp.desk.views.downloads import download
from voiceapp.desk.views.forms import PeriodForm

USUAL_PERIODS = (7, 30, 90)
MOST_QUESTIONS = 10
MOST_DAILY_BARS = 62
HEADLINES = (Call.Outcome.RESOLVED, Call.Outcome.TRANSFERRED, Call.Outcome.ABANDONED)
MEASURES = ("wait_p50_ms", "wait_p95_ms", "longest_silence_ms", "unanswered")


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
    """A row a day. It holds dates and numbers only, so no caller's words can become a formula."""
    form = PeriodForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain")
    response = download("calls-{first}-to-{last}.csv".format(**form.cleaned_data), "text/csv")
    sheet = csv.writer(response)
    sheet.writerow(
        ["date", "calls", *Call.Outcome.values, *MEASURES, "tool_runs", "tool_failures", "cost_usd"]
    )
    for day, each in figures.by_day(**form.cleaned_data).items():
        outcomes = [each.outcomes[outcome] for outcome in Call.Outcome.values]
        measures = [getattr(each, measure) for measure in MEASURES]
        tools = [each.runs, each.failures]
        sheet.writerow([day, each.calls, *outcomes, *measures, *tools, f"{each.cost:.4f}"])
    return response


def _report(first: date, last: date) -> dict[str, Any]:
    days = figures.by_day(first, last)
    total = Figures.total(days.values())
    bars = days if len(days) <= MOST_DAILY_BARS else figures.by_week(days)
    labels = [(outcome.value, str(outcome.label)) for outcome in Call.Outcome]
    outcomes = {
        day: [(value, label, each.outcomes[value]) for value, label in labels]
        for day, each in bars.items()
    }
    waits = {
        day: [("p95", "p95", each.wait_p95_ms or 0), ("p50", "p50", each.wait_p50_ms or 0)]
        for day, each in bars.items()
    }
    return {
        "total": total,
        "by_week": bars is not days,
        "outcomes": [(outcome, total.outcomes[outcome]) for outcome in Call.Outcome],
        "headline_outcomes": [(outcome, total.outcomes[outcome]) for outcome in HEADLINES],
        "tools": [
            (name, runs, total.tool_failures[name]) for name, runs in total.tool_runs.most_common()
        ],
        "calls_chart": charts.bar_chart(outcomes, stack=True),
        "waits_chart": charts.bar_chart(waits, stack=False),
        "refusals": refusals.between(first, last),
        "questions": figures.unanswered_questions(first, last)[:MOST_QUESTIONS],
    }
