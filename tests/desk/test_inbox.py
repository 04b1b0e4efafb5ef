import pytest

from orders.cases.filing import file_case
from orders.models import Case
from tests.support.desk import colleague, signed_in
from tools.models import ToolRun
from voiceapp.desk import inbox
from voiceapp.desk.roles import Role


def listed(client, show="open"):
    return [row.case for row in client.get("/desk/inbox/", {"show": show}).context["rows"]]


def callback(call):
    return inbox.file_callback(call, "07700900123")


def test_all_three_kinds_of_work_are_listed_oldest_first(staff, add_call, add_order):
    call = add_call({"name": "book_slot", "state": "unknown"}, {"name": "fine"}, days_ago=1)
    request = file_case("cancellation", order=add_order(), call_id=str(call.pk))
    ring_back = callback(add_call())
    assert listed(staff) == [Case.objects.get(detail="book_slot"), request, ring_back]
    assert "Identity not confirmed" in staff.get("/desk/inbox/").text


def test_an_item_is_given_to_an_owner_closed_and_reopened(staff, operator, add_call):
    task, theirs = callback(add_call()), signed_in(operator)
    url = f"/desk/inbox/{task.pk}/"
    staff.post(url, {"owner": operator.pk})
    assert (listed(theirs, "mine"), listed(staff, "mine")) == ([task], [])
    theirs.post(url, {"owner": operator.pk, "state": "done"})
    assert (listed(staff), listed(staff, "closed")) == ([], [task])
    theirs.post(url, {"owner": operator.pk, "state": "open"})
    assert listed(staff) == [task]


def test_whoever_closes_an_unowned_request_owns_it(operator, add_order):
    request = file_case("return", order=add_order())
    signed_in(operator).post(f"/desk/inbox/{request.pk}/", {"state": "declined"})
    request.refresh_from_db()
    assert (request.state, request.owner) == ("declined", operator)
    assert request.closed_at


def test_work_cannot_be_given_to_someone_with_no_role(staff, add_call):
    task, guest = callback(add_call()), colleague("guest", Role.NONE)
    response = staff.post(f"/desk/inbox/{task.pk}/", {"owner": guest.pk}, follow=True)
    assert "Nothing was changed" in response.text


def test_a_change_that_reports_late_shows_what_it_said(staff, add_call):
    add_call({"name": "book_slot", "state": "unknown"})
    listed(staff)
    ToolRun.objects.update(state="done")
    assert "Reported since · Done" in staff.get("/desk/inbox/").text


def test_an_unknown_outcome_shows_the_shops_reason(staff, add_call):
    add_call({"name": "book_slot", "state": "unknown", "output": {"staff_note": "Slot <b>full"}})
    assert "<q>Slot &lt;b&gt;full</q>" in staff.get("/desk/inbox/").text


def test_a_stale_page_does_not_undo_a_colleagues_work(staff, operator, add_call):
    inbox.file_callback(add_call(), "07700900123")
    task = Case.objects.get()
    address = f"/desk/inbox/{task.pk}/"
    assert 'name="revision" value="0"' in staff.get("/desk/inbox/").text
    staff.post(address, {"revision": 0, "state": "done", "owner": operator.pk})
    page = staff.post(
        address, {"revision": 0, "state": "declined", "note": "Rang twice"}, follow=True
    )
    assert "has just changed this case" in page.text
    assert "Rang twice</textarea>" in page.text
    assert Case.objects.values_list("state", "owner").get() == ("done", operator.pk)


def test_an_urgent_case_comes_first_with_all_that_staff_need(staff, add_call, add_order):
    call, older = add_call(), file_case("question", contact="ana@example.com")
    about = {"items": ["Kettle"], "words": "It caught fire", "contact": "07700 900123"}
    case = file_case("item_problem", order=add_order(), urgent=True, call_id=str(call.pk), **about)
    assert listed(staff) == [case, older]
    _before, first, second = staff.get("/desk/inbox/").text.split('<li class="task"')
    for shown in ("Urgent", "CMD-1042", "Kettle", "It caught fire", "tel:07700900123", call.pk):
        assert str(shown) in first
    assert "Urgent" not in second
    assert "mailto:ana@example.com" in second


@pytest.mark.parametrize("kind", Case.Kind)
def test_every_kind_is_shown_without_an_order_or_a_call(staff, kind):
    file_case(kind, words="Please look into it")
    for url in ("/desk/inbox/", "/admin/orders/case/"):
        page = staff.get(url).text
        assert str(kind.label) in page
        assert "Please look into it" in page


def test_a_run_that_filed_a_case_can_still_have_an_unknown_outcome(staff, add_call):
    add_call(*[{"name": "book_slot", "state": "unknown"}] * 2)
    file_case("question", run_id=str(ToolRun.objects.first().pk))
    listed(staff)
    assert sorted(case.kind for case in listed(staff)) == [*["outcome_unknown"] * 2, "question"]


def test_a_callback_says_whether_its_caller_was_signed_in(add_call):
    assert callback(add_call(email="ana@example.com")).identity_confirmed
    assert not callback(add_call()).identity_confirmed
