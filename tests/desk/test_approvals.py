"""Carrying out a case in a connected shop. Except in the browser, the tests play the worker."""

from datetime import timedelta

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from orders import tasks
from orders.cases import approving
from orders.cases.filing import add_to_case, file_case
from orders.cases.handling import change_case
from orders.models import Approval
from orders.speech.case_news import outcome
from tests.support.connected import copy_order, is_change
from tests.support.desk import colleague, sign_in
from tests.support.pages import visit
from tests.support.waiting import eventually
from voiceapp.desk.models import AuditEvent


@pytest.fixture
def case_in(connect):
    def file(fake, kind="cancellation", **about):
        order = copy_order(connect(fake), fake.add_order(days_ago=1))
        return file_case(kind, order=order, **about)

    return file


@pytest.fixture
def approve(staff, monkeypatch):
    """Send a case's form as it is shown, but for what is typed."""
    monkeypatch.setattr(tasks, "queue", lambda *_: None)
    monkeypatch.setattr(approving, "PAUSES_S", [0])

    def send(case, **typed):
        shown = staff.get(page_of(case)).context
        values = {field.name: field.value() for field in shown["form"]}
        after = shown["approval"].pk if shown["approval"] else ""
        return staff.post(page_of(case), values | typed | {"after": after})

    return send


def page_of(case):
    return reverse("desk:approval", args=[case.pk])


def work(case):
    """One run of the worker's task. Returns the approval as it then stands."""
    approving.carry_out(case.approvals.first().pk)
    case.refresh_from_db()
    return case.approvals.first()


def lose_the_reply(fake):
    def hang_up(request):
        if is_change(request):
            raise ConnectionError

    fake.after_reply = hang_up


def test_an_operator_cancels_an_order_from_the_inbox(server, shopify, case_in, chromium):
    shopify.job_delay_s = None
    case = case_in(shopify)
    with visit(chromium(allow_microphone=False), f"{server.url}/desk/inbox/") as page:
        sign_in(page, operator := colleague())
        page.get_by_role("link", name="Cancel the order in Shopify").click()
        expect(page.get_by_text("The caller was not signed in")).to_be_visible()
        expect(page.get_by_label("Refund what was paid")).to_be_checked()
        page.get_by_label("Put the items back in stock").uncheck()
        page.get_by_role("button", name="Cancel the order in Shopify").dblclick()
        expect(page.locator("#outcome")).to_contain_text("Waiting for the shop to confirm")
        eventually(lambda: shopify.changes)
        shopify.run_jobs()
        expect(page.locator("#outcome")).to_contain_text("Confirmed by the shop")

    [(_kind, sent)] = shopify.changes
    assert (sent["restock"], sent["refundMethod"]) == (
        False,
        {"originalPaymentMethodsRefund": True},
    )
    case.refresh_from_db()
    assert (case.state, case.owner, case.order.status) == ("done", operator, "cancelled")
    assert AuditEvent.objects.get().action == "approve"


def test_a_cancellation_is_believed_only_once_the_order_shows_it(shopify, case_in, approve):
    shopify.job_delay_s = None
    approve(case := case_in(shopify))

    assert [work(case).state, work(case).state, case.state] == ["sent", "sent", "open"]
    shopify.run_jobs()
    assert [work(case).state, case.state, len(shopify.changes)] == ["done", "done", 1]


def test_a_job_that_ends_without_cancelling_is_a_refusal(shopify, case_in, approve):
    shopify.job_delay_s, shopify.jobs_fail = None, True
    approve(case := case_in(shopify))
    work(case)
    shopify.run_jobs()

    assert (work(case).state, case.state) == ("refused", "open")


def test_woocommerce_leaves_the_refund_to_staff(woocommerce, case_in, approve, staff):
    case = case_in(woocommerce)
    assert "It refunds nothing" in staff.get(page_of(case)).text
    approve(case)

    assert (work(case).state, case.state, case.order.status) == ("done", "open", "cancelled")
    assert "Nothing has been refunded" in staff.get(page_of(case)).text


def test_an_order_that_has_left_since_the_click_is_left_alone(fake_shop, case_in, approve, staff):
    approve(case := case_in(fake_shop))
    fake_shop.ship(1001)

    assert (work(case).state, fake_shop.changes) == ("refused", [])
    assert "form" not in staff.get(page_of(case)).context


def test_an_order_that_left_before_the_click_shows_on_the_case(woocommerce, case_in, staff):
    case = case_in(woocommerce)
    woocommerce.ship(1001)

    for _click in range(2):
        staff.post(page_of(case), {"after": ""})

    assert (case.approvals.get().state, woocommerce.changes) == ("refused", [])
    assert staff.get(page_of(case)).text.count("so we leave it alone") == 1
    for page in reverse("desk:inbox"), reverse("desk:case", args=[case.pk]):
        assert "Not done in the shop" in staff.get(page).text


def test_the_page_says_how_to_reach_the_customer(woocommerce, case_in, staff):
    case = case_in(woocommerce)

    page = staff.get(page_of(case)).text

    assert case.order.phone
    assert (case.order.phone in page, "ada@example.com" in page) == (True, True)


def test_a_case_that_is_declined_before_the_worker_comes_is_not_sent(woocommerce, case_in, approve):
    approve(case := case_in(woocommerce))
    change_case(case, state="declined", owner=None)

    assert (work(case).reason, woocommerce.changes) == (
        "Nothing was sent. The case was closed first.",
        [],
    )


def test_a_refusal_is_shown_and_can_be_tried_again(fake_shop, case_in, approve, staff):
    approve(case := case_in(fake_shop, "question", words="Is it vegan?"))
    fake_shop.refusal = "This order is locked."

    assert work(case).state == "refused"
    assert "says: This order is locked." in staff.get(page_of(case)).text
    staff.post(page_of(case), {"after": "", "text": "The first click, repeated"})
    assert Approval.objects.count() == 1

    fake_shop.refusal = ""
    approve(case)
    assert (work(case).state, case.state, len(fake_shop.changes)) == ("done", "open", 1)


def test_the_address_is_sent_as_staff_corrected_it(fake_shop, case_in, approve):
    case = case_in(fake_shop, "address_change", detail="3 Mill Lane, Leads ls1 4ab")
    approve(case, town="Leeds")

    assert (work(case).state, case.state) == ("done", "done")
    assert case.order.address.startswith("3 Mill Lane, Leeds")
    assert (case.order.postcode, case.order.phone) == ("LS1 4AB", "+44 7700 900123")


def test_an_address_must_be_whole(woocommerce, case_in, approve):
    case = case_in(woocommerce, "address_change", detail="my office in Leeds")

    assert approve(case).context["form"].errors.keys() == {"town", "postcode"}
    assert approve(case, town="Austin", country="US").context["form"].errors.keys() == {"region"}


def test_an_address_that_we_cannot_read_is_not_overwritten(shopify, case_in, staff):
    case = case_in(shopify, "address_change", detail="3 Mill Lane, Leeds LS1 4AB")
    shopify.withheld = ["phone"]

    assert "withholds" in staff.get(page_of(case)).context["obstacle"]


def test_a_return_whose_reply_is_lost_is_opened_once(shopify, case_in, approve):
    case = case_in(shopify, "return", items=["Mug"], words="I'd like to return one mug")
    shopify.ship(1001)
    lose_the_reply(shopify)
    approve(case)

    assert [work(case).state, work(case).state, case.state] == ["done", "done", "done"]
    assert outcome(case) == "Your return request was accepted, and the return has been opened."
    [(_kind, [line])] = shopify.changes
    mugs = shopify.order(1001)["fulfillments"][0]["fulfillmentLineItems"][1]
    assert (line["fulfillmentLineItemId"], line["quantity"]) == (mugs["id"], 1)


def test_a_note_keeps_the_customers_own(shopify, case_in, approve):
    case = case_in(shopify, "invoice")
    shopify.order(1001)["note"] = "Happy birthday"
    approve(case)
    reference = work(case).reference

    note = f"Happy birthday\n\nInvoice (identity not confirmed) {reference}"
    assert shopify.order(1001)["note"] == note


def test_a_return_becomes_a_private_note_in_woocommerce(woocommerce, case_in, approve):
    approve(case := case_in(woocommerce, "return", words="It is <b>broken"))
    lose_the_reply(woocommerce)

    assert work(case).state == "done"
    [(_kind, note)] = woocommerce.changes
    assert ("It is &lt;b&gt;broken" in note["note"], note["customer_note"]) == (True, False)


def test_an_unknown_outcome_is_sent_again_only_on_staffs_word(
    woocommerce, case_in, approve, staff, monkeypatch
):
    monkeypatch.setattr(approving, "UNKNOWN_AFTER", timedelta(0))
    approve(case := case_in(woocommerce))
    woocommerce.before_reply = lambda request: setattr(woocommerce, "is_down", is_change(request))

    assert [work(case).state, work(case).state] == ["unknown", "unknown"]
    assert "Outcome unknown" in staff.get(reverse("desk:inbox")).text
    assert sum(map(is_change, woocommerce.requests)) == 1

    woocommerce.before_reply = lambda request: None
    staff.post(reverse("desk:settle", args=[work(case).pk]), {"dismiss": ""})
    approve(case)
    assert (work(case).state, len(woocommerce.changes)) == ("done", 1)


def test_an_order_takes_one_change_at_a_time(woocommerce, case_in, approve):
    approve(first := case_in(woocommerce))
    approve(file_case("invoice", order=first.order))

    assert Approval.objects.get().case == first


def test_another_customers_order_of_that_number_is_left_alone(woocommerce, case_in, approve):
    approve(case := case_in(woocommerce))
    woocommerce.order(1001)["billing"]["email"] = "bo@example.com"

    assert (work(case).state, woocommerce.changes) == ("refused", [])


def test_nothing_is_offered_without_a_connection(add_order, staff, client):
    case = file_case("cancellation", order=add_order())

    assert page_of(case) not in staff.get(reverse("desk:inbox")).text
    staff.post(page_of(case), {"after": ""})
    assert not Approval.objects.exists()
    assert "sign-in" in client.get(page_of(case)).url


def test_a_request_that_was_taken_back_is_sent_only_once_staff_have_checked(
    shopify, case_in, approve, staff
):
    case = case_in(shopify, "cancellation")
    add_to_case(case, case.call_id, words="Don't cancel it", withdraws=True)

    assert "taken this request back" in approve(case).text
    assert not case.approvals.exists()
    approve(case, still_wanted="on")
    assert case.approvals.count() == 1


def test_a_request_that_is_taken_back_before_the_worker_comes_is_not_sent(
    shopify, case_in, approve
):
    approve(case := case_in(shopify, "cancellation"))
    add_to_case(case, case.call_id, words="Don't cancel it", withdraws=True)

    assert work(case).reason == "Nothing was sent. The caller has taken this request back."
