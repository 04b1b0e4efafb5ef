"""Working a case, and what its caller then hears. The callers' words are model-written."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from orders.cases.approving import approve
from orders.cases.filing import file_case
from orders.cases.handling import change_case
from orders.models import Case, CaseEvent
from tests.support.desk import sign_in, signed_in
from tests.support.pages import browsers, visit
from tests.support.scripts import Script, play
from tests.support.waiting import eventually
from voiceapp.demo import loading

LOST = "The tracking says it was delivered but I never got it | 1034 | 75011"


def listed(client, **query):
    return [row.case for row in client.get("/desk/inbox/", query).context["rows"]]


def post(client, case, **fields):
    page = client.post(f"/desk/inbox/{case.pk}/", fields, follow=True)
    case.refresh_from_db()
    return page.text


def undo(client, event):
    return client.post(f"/desk/inbox/changes/{event.pk}/undo/", follow=True).text


def test_a_lost_parcel_is_reported_closed_by_staff_and_told_on_the_next_call(
    server, agent, operator
):
    def last_answer(turns):
        return play(agent, "en", Script(turns))[-1][1]

    loading.load()
    last_answer(f"{LOST} | Yes")
    again = last_answer("My parcel is still missing, it never arrived | 1034 | 75011 | Yes")
    assert "added this call to your earlier request" in again

    with browsers() as launch, visit(launch(), f"{server.url}/desk/inbox/") as page:
        sign_in(page, operator)
        page.get_by_role("link", name="Delivery problem · CMD-1034").click()
        expect(page.get_by_role("main")).to_contain_text("never got it")
        expect(page.locator(".events")).to_contain_text("still missing")
        page.get_by_label("Note for colleagues").fill("The carrier admits it")
        page.locator("[name=due_at]").press("Enter")  # which must send nothing
        page.get_by_label("Outcome for the customer").fill("A new parcel leaves on Monday")
        page.get_by_role("button", name="Mark as done").click()
        expect(page.locator(".events")).to_contain_text("The carrier admits it")

    assert [event.kind for event in CaseEvent.objects.all()] == ["call", "change", "note"]

    for turns in ("Where is my order? | 1034 | 75011", LOST):
        answer = last_answer(turns)
        assert "Here is their message: A new parcel leaves on Monday." in answer
        assert "admits" not in answer


def test_the_inbox_is_live_and_a_double_click_closes_one_case_which_can_be_undone(
    server, chromium, operator
):
    first, second = (file_case("question", words=words) for words in ("First", "Second"))
    with visit(chromium(allow_microphone=False), f"{server.url}/desk/inbox/") as page:
        sign_in(page, operator)
        rows = page.locator(".task")
        owner = rows.nth(1).get_by_label("Owner")
        # The list may refresh itself between the focus and the key.
        eventually(lambda: owner.press("ArrowDown") or owner.input_value())
        third = file_case("question", words="Third")
        expect(rows).to_have_count(3)
        expect(owner).to_have_value(str(operator.pk))

        rows.first.get_by_role("button", name="Mark as done").click()
        expect(rows).to_have_count(2)
        rows.first.get_by_role("button", name="Mark as done").hover()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.get_by_role("button", name="Undo").click()
        expect(rows).to_have_count(3)

    assert [(event.case, event.kind) for event in CaseEvent.objects.all()] == [
        (first, "change"),
        (first, "undo"),
    ]
    assert list(Case.objects.filter(state="open", owner=None)) == [third, second, first]


def test_urgent_cases_come_first_and_then_the_overdue(staff):
    old, due_later, overdue, urgent = (file_case("question", words=word) for word in "abcd")
    change_case(due_later, due_at=timezone.now() + timedelta(hours=1))
    post(staff, overdue, due_at="2020-01-31T09:30")
    post(staff, urgent, urgent="True")
    assert listed(staff) == [urgent, overdue, old, due_later]
    assert staff.get("/desk/inbox/").text.count("Overdue") == 1


def test_the_inbox_is_filtered_by_kind_and_owner(staff, operator):
    question, payment = file_case("question"), file_case("payment")
    change_case(payment, owner=operator)
    assert listed(staff, kind="question") == listed(staff, unowned="on") == [question]
    assert listed(staff, owner=operator.pk) == [payment]
    assert listed(staff, owner=operator.pk, kind="question") == []
    assert listed(staff, owner="nobody", kind="payment") == [payment]


def test_a_form_sent_twice_is_one_change_and_one_note(staff):
    case = file_case("question")
    for _ in range(2):
        page = post(staff, case, revision=0, state="done", owner="", note="Card 4111111111111111")
    assert "Nothing was changed" not in page
    assert list(case.events.values_list("kind", "text")) == [("change", ""), ("note", "Card ••••")]


def test_undo_restores_all_but_the_outcome_and_not_over_a_later_change(staff, operator, add_order):
    case = file_case("question", order=add_order())
    post(staff, case, due_at="2030-01-31T09:30")
    before = Case.objects.values("kind", "due_at", "owner", "state", "outcome", "closed_at")
    [expected] = before
    page = post(staff, case, kind="payment", due_at="", state="declined", outcome="No <b>")
    assert "No &lt;b&gt;" in page
    dated, declined = case.events.all()
    assert "Nothing was changed" in undo(staff, dated)
    undo(signed_in(operator), declined)
    assert before.get() == expected | {"outcome": "No <b>"}


def test_reopening_withdraws_the_outcome(staff, add_order):
    case = file_case("payment", order=add_order())
    post(staff, case, state="done", outcome="Refunded")
    post(staff, case, state="open", outcome="Refunded")
    assert case.outcome == ""


@pytest.mark.parametrize(
    "bad", [{"due_at": "soon"}, {"kind": "outcome_unknown"}, {"outcome": "a" * 401}]
)
def test_a_bad_value_changes_nothing_and_keeps_what_was_typed(staff, bad):
    page = post(staff, case := file_case("question"), state="done", note="Rang twice", **bad)
    assert "Rang twice</textarea>" in page
    assert (case.state, case.events.count()) == ("open", 0)


def test_an_approved_case_keeps_its_kind(staff, add_order):
    approve(case := file_case("cancellation", order=add_order()), "cancel", {}, "operator")
    post(staff, case, kind="question")
    assert case.kind == "cancellation"


def test_a_case_lists_its_customers_other_cases_and_nobody_elses(staff, add_order):
    earlier = file_case("payment", order=add_order("1"))
    file_case("payment", order=add_order("2", email="bob@example.com"))
    case = file_case("return", order=add_order("3"))
    assert list(staff.get(f"/desk/inbox/{case.pk}/").context["others"]) == [earlier]


def test_a_later_calls_page_links_to_the_case_that_it_joined(staff, add_order, add_call):
    order, later = add_order(), add_call()
    case = file_case("payment", order=order, words="Charged twice", call_id=str(add_call().pk))
    file_case("payment", order=order, words="Any news?", call_id=str(later.pk))
    assert f'href="/desk/inbox/{case.pk}/"' in staff.get(f"/desk/calls/{later.pk}/").text


def test_french_months_are_written_as_in_french(staff):
    post(staff, case := file_case("question"), due_at="2030-12-26T09:30")
    page = staff.get(f"/desk/inbox/{case.pk}/", headers={"accept-language": "fr"}).text
    assert "26 déc., 09:30" in page
    assert "26 déc. 2030, 09:30" in page


def test_a_case_with_no_order_shows_those_of_its_call(staff, add_order, add_call):
    case = file_case("question", call_id=str(add_call(order=add_order("CMD-77")).pk))
    assert "CMD-77" in staff.get(f"/desk/inbox/{case.pk}/").text
