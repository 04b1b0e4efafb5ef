import csv
from datetime import UTC, date, datetime

import pytest
from django.utils.html import strip_tags

from tools.signals import sweeping
from voiceapp.calls.models import Call
from voiceapp.desk.reports import charts, figures


def sheet(client, **query):
    return list(csv.DictReader(client.get("/desk/reports/calls.csv", query).text.splitlines()))


def waits(*lengths):
    return [{"kind": "wait", "duration_ms": ms} for ms in lengths]


def test_a_days_figures_count_ended_calls_and_no_rehearsal(staff, add_call):
    add_call(*waits(*range(100, 1100, 100)), {"name": "a"}, cost=0.25, longest_silence_ms=900)
    add_call(
        *waits(*range(1100, 2100, 100)), {"name": "a", "state": "failed"}, outcome="unresolved"
    )
    add_call(
        {"kind": "unanswered", "text": "?"}, {"name": "a", "state": "refused"}, outcome="failed"
    )
    add_call(*waits(9000), {"name": "a", "state": "failed"}, is_rehearsal=True, cost=5)
    add_call(*waits(9000), state="operator", outcome="transferred")

    [day] = [row for row in sheet(staff) if row["calls"] != "0"]
    del day["date"]
    assert {name: float(value) for name, value in day.items() if float(value)} == {
        "calls": 3,
        "resolved": 1,
        "unresolved": 1,
        "failed": 1,
        "wait_p50_ms": 1000,
        "wait_p95_ms": 1900,
        "longest_silence_ms": 900,
        "unanswered": 1,
        "tool_runs": 3,
        "tool_failures": 1,
        "cost_usd": 0.25,
    }


def test_the_page_gives_shares_and_tool_failures(staff, add_call):
    add_call({"name": "a"}, {"name": "b"}, {"name": "b", "state": "unknown"})
    add_call(outcome="abandoned")
    words = " ".join(strip_tags(staff.get("/desk/reports/").text).split())
    for tile in ("Calls2", "Resolved50% 1 call", "Abandoned50% 1 call", "failures1 out of 3"):
        assert tile in words


def test_a_call_counts_on_its_local_day(staff, add_call, settings):
    settings.TIME_ZONE = "America/New_York"
    add_call(started_at=datetime(2024, 3, 2, 3, tzinfo=UTC))
    assert [row["calls"] for row in sheet(staff, first="2024-03-01", last="2024-03-02")] == [
        "1",
        "0",
    ]


def test_figures_are_the_same_after_their_calls_have_expired(staff, add_call, settings):
    settings.RETENTION_DAYS = 5
    for days_ago in (0, 3, 10, 20):
        add_call(*waits(500 + 100 * days_ago), {"name": "a"}, days_ago=days_ago, cost=1)
    before = sheet(staff)
    sweeping.send(None)
    sweeping.send(None)
    assert Call.objects.count() == 2
    assert sheet(staff) == before


def test_unanswered_questions_are_grouped_whatever_their_case(staff, add_call):
    for text in ("Gift cards?", "Opening times?", "gift cards?"):
        add_call({"kind": "unanswered", "text": text})
    questions = staff.get("/desk/reports/").context["questions"]
    assert [(each["folded"], each["times"]) for each in questions] == [
        ("gift cards?", 2),
        ("opening times?", 1),
    ]


def test_only_the_latest_of_many_questions_are_listed_and_the_page_says_so(
    staff, add_call, monkeypatch
):
    monkeypatch.setattr(figures, "QUESTIONS_READ", 2)
    add_call({"kind": "unanswered", "text": "A trial?"}, is_rehearsal=True)
    for days_ago, text in enumerate(["Gift cards?", "Gift cards?", "Opening times?"], 1):
        add_call({"kind": "unanswered", "text": text}, days_ago=days_ago)
    page = staff.get("/desk/reports/")
    assert [each["times"] for each in page.context["questions"]] == [2]
    assert "In the latest 2" in page.text


def test_a_chart_in_french_keeps_points_in_its_coordinates(staff, add_call):
    add_call(*waits(1234))
    page = staff.get("/desk/reports/", headers={"Accept-Language": "fr"}).text
    assert 'width="2.33%"' in page


def test_a_long_period_is_charted_by_the_week(staff, add_call):
    for day in (7, 8, 14):  # a Sunday, a Monday and a Sunday
        add_call(started_at=datetime(2024, 1, day, 12, tzinfo=UTC))
    context = staff.get("/desk/reports/", {"first": "2024-01-03", "last": "2024-06-30"}).context
    bars = [(bar.day.day, bar.marks[0].value) for bar in context["calls_chart"].columns[:2]]
    assert bars == [(3, 1), (8, 2)]


def test_a_period_of_over_a_year_is_refused(staff):
    for url, status in (("/desk/reports/", 200), ("/desk/reports/calls.csv", 400)):
        response = staff.get(url, {"first": "2020-01-01"})
        assert (response.status_code, "a year at most" in response.text) == (status, True)


@pytest.mark.parametrize("value", [1, 3, 4, 5, 39, 41, 999, 123_456])
def test_a_bar_fits_its_chart_and_stands_on_the_axis(value):
    chart = charts.bar_chart({date(2027, 1, 1): [("a", "A", value), ("b", "B", value)]}, stack=True)
    lower, upper = chart.columns[0].marks
    assert lower.y + lower.height == pytest.approx(100, abs=0.02)
    assert upper.y + upper.height == pytest.approx(lower.y, abs=0.02)
    assert upper.height == pytest.approx(100 * value / chart.ticks[-1][0], abs=0.01)
    assert 0 <= upper.y <= 50  # the bar fills at least half of the chart
