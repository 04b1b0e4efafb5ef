"""A call's outcome, from the call itself to the report."""

import csv
from datetime import timedelta
from io import StringIO

from django.utils import timezone

from orders.cases.filing import file_case
from orders.models import Case
from tests.support.desk import signed_in
from tests.support.waiting import eventually
from tools.admin.timings import timings_of
from tools.models import ToolConfig, ToolRun
from voiceapp.calls.entry import refusals
from voiceapp.calls.live import control
from voiceapp.calls.models import Call, Refusal
from voiceapp.desk.history.erasing import erase_calls
from voiceapp.desk.models import AuditEvent
from voiceapp.desk.reports import counting
from voiceapp.desk.reports.closings import Closings

READ_BACK = {"status": "needs_confirmation", "read_back": "Shall I?"}


def report(staff):
    return staff.get("/desk/reports/").context


def outcomes(staff):
    return +report(staff)["total"].outcomes


def call_list(staff):
    text = staff.get("/desk/reports/each-call.csv").content.decode("utf-8-sig")
    return list(csv.DictReader(StringIO(text)))


def test_a_day_of_known_calls_gives_exactly_the_right_report(provider, dial, staff, add_order):
    for number in ("A-1", "A-2", "A-3", "A-4"):
        add_order(number, postcode="75011")

    def call(*turns, rating=None, **options):
        """Each turn is the caller's words, then what the model says or the tool that it calls."""
        caller = dial(**options)
        for words, reply in turns:
            if isinstance(reply, str):
                provider.will_say(reply)
            else:
                provider.will_call(reply[0], **reply[1])
            caller.ask(words)
        caller.hang_up()
        eventually(Call.objects.filter(pk=caller.id, state="ended").first)
        if rating is not None:
            counting.rate(caller.id, rating)

    def status(number, postcode="75011"):
        return "Where is it?", ("check_order", {"order_number": number, "postcode": postcode})

    call(status("A-1"), ("Thanks", "You're welcome."), rating=True)
    call(status("A-2"), ("Do you sell gift cards?", "Sorry, I don't know."), rating=False)
    call(status("A-3"))
    call(status("A-3"), language="fr")
    call(status("A-4", postcode="99999"), rating=False)
    call(("It caught fire", ("leave_message", {"words": "It caught fire", "urgent": True})))
    call()
    case = Case.objects.get()
    case.state, case.closed_at = "done", timezone.now()
    case.created_at = case.closed_at - timedelta(hours=2)
    case.save()
    refusals.count(Refusal.Cause.LINES)
    refusals.count(Refusal.Cause.PROXY)

    assert [(row["outcome"], row["reason"], row["repeat"]) for row in call_list(staff)] == [
        ("resolved", "order_status", "0"),
        ("unresolved", "order_status", "0"),
        ("unresolved", "order_status", "0"),
        ("resolved", "order_status", "1"),
        ("unresolved", "order_status", "0"),
        ("with_staff", "question", "0"),
        ("abandoned", "none", "0"),
    ]
    shown = report(staff)
    total = shown["total"]
    assert +total.outcomes == {"resolved": 2, "unresolved": 3, "with_staff": 1, "abandoned": 1}
    assert total.reasons == {"order_status": 5, "question": 1, "none": 1}
    assert total.languages == {"en": 6, "fr": 1}
    assert total.tool_runs == {"check_order": 5, "leave_message": 1}
    assert total.ratings == {"good": 1, "bad": 2}
    assert shown["closings"] == Closings(1, timedelta(hours=2))
    assert (total.repeat_calls, total.failures, shown["refused"]) == (1, 0, 1)


def test_a_second_call_within_three_days_undoes_a_counted_resolution(staff, add_call, add_order):
    order = add_order()
    add_call(order=order, days_ago=6)
    add_call(order=order, days_ago=2.9)
    add_call(order=order, days_ago=1, is_rehearsal=True)
    assert outcomes(staff) == {"resolved": 2}
    staff.get("/desk/calls/")

    add_call(order=order)
    assert outcomes(staff) == {"resolved": 2, "unresolved": 1}
    [(caller, _)] = staff.get("/desk/calls/", {"outcome": "unresolved"}).context["rows"]
    assert "within three days" in staff.get(f"/desk/calls/{caller.call.pk}/").text


def test_a_call_about_an_order_with_an_open_case_is_with_staff(staff, add_call, add_order):
    waiting, dealt_with = add_order("A-1"), add_order("A-2")
    file_case("return", order=waiting)
    Case.objects.create(kind="return", order=dealt_with, state="done", closed_at=timezone.now())
    add_call(order=waiting)
    add_call(order=dealt_with)
    assert [row["outcome"] for row in call_list(staff)] == ["with_staff", "resolved"]


def test_a_supervisors_correction_is_final(staff, operator, add_call, add_order):
    call = add_call(order=(order := add_order()), outcome="unresolved", days_ago=1)
    url = f"/desk/calls/{call.pk}/outcome/"
    assert signed_in(operator).post(url, {"outcome": "resolved"}).status_code == 403
    assert staff.post(url, {"outcome": "splendid"}).status_code == 400
    for _ in range(2):
        staff.post(url, {"outcome": "resolved"})
    add_call(order=order)
    assert outcomes(staff) == {"resolved": 2}
    assert AuditEvent.objects.get().detail == "unresolved → resolved"


def test_a_read_back_is_no_tool_run(staff, add_call):
    config = ToolConfig.objects.get(name="request_return")
    run = {"name": config.name, "config": config}
    add_call(run | {"output": READ_BACK}, run, run | {"output": {"status": "sent"}})
    assert report(staff)["tools"] == [("request_return", 2, 0)]
    assert timings_of(config).runs == 2


def test_a_requeue_keeps_the_outcome(add_call, operator):
    call = add_call(state="agent", outcome="")
    control.take_over(call.pk, operator)
    control.requeue(call.pk, operator)
    assert Call.objects.values_list("state", "outcome").get() == ("queued", "transferred")


def test_erasure_changes_no_figure_of_today(staff, add_call):
    add_call({"name": "check_order"}, cost=1)
    erase_calls(Call.objects.all())
    total = report(staff)["total"]
    assert (total.outcomes, total.runs, total.cost) == ({"resolved": 1}, 1, 1)


def test_the_time_to_close_outlives_a_case_but_not_its_reopening(staff, add_call):
    add_call()
    now, cases = timezone.now(), []
    for hours in (1, 5, 9, 30):
        case = Case.objects.create(kind="question", created_at=now - timedelta(hours=hours))
        case.state, case.closed_at = "done", now
        case.save()
        cases.append(case)
    cases[0].state, cases[0].closed_at = "open", None
    cases[0].save()
    cases[2].delete()
    assert report(staff)["closings"] == Closings(3, timedelta(hours=9))


def test_callers_words_stay_text_in_the_list_of_calls(staff, add_call, add_order):
    add_call('=HYPERLINK("x") où, est\nelle', order=add_order("0071", name="@Ana"))
    [row] = call_list(staff)
    assert (row["caller"], row["orders"]) == ("'@Ana", "'0071")
    assert row["request"] == '\'=HYPERLINK("x") où, est\nelle'
    assert AuditEvent.objects.get().action == "call_list"


def test_asking_for_a_detail_is_neither_a_run_nor_a_refusal(staff, add_call):
    asking = {"error": "needs_number", "message": "Which order?", "ask": ["order_number"]}
    call = add_call("My parcel", {"name": "check_order", "state": "refused", "output": asking})
    assert report(staff)["total"].runs == 0
    assert "Needs more from the caller" in staff.get(f"/desk/calls/{call.pk}/").text


def test_a_problem_that_is_never_filed_has_its_kind_as_the_reason(staff, add_call):
    for kind in ("delivery_problem", "made_up"):
        call = add_call()
        ToolRun.objects.create(
            call_id=call.pk, name="report_problem", arguments={"kind": kind}, state="done"
        )
    counting.count_ended_calls()
    assert report(staff)["total"].reasons == {"delivery_problem": 1, "problem": 1}
