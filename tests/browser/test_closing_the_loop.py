"""From a lost parcel to its outcome. The caller's words are model-written."""

from playwright.sync_api import expect

from orders.models import Order
from tests.support import call_page
from tests.support.desk import colleague, sign_in
from tests.support.pages import visit
from voiceapp.demo import loading


def call(page, url, *exchanges):
    page.goto(url)
    call_page.call(page)
    for words, answer in exchanges:
        call_page.type_message(page, words)
        expect(page.get_by_role("log")).to_contain_text(answer)
    call_page.press(page, "Hang up")


def test_a_lost_parcel_is_reported_answered_by_staff_and_told_on_the_next_call(
    smtp, server, chromium, agent
):
    loading.load()
    customer = Order.objects.get(number="CMD-1034").email
    lost = "Order 1034 says delivered but I never got it. My postcode is 75011."
    with visit(chromium(), server.url) as page:
        call(page, server.url, (lost, "Shall I"), ("Yes", "I have passed that on"))
        assert "Delivery problem · Order CMD-1034" in smtp.wait_for(customer)

        page.goto(f"{server.url}/desk/inbox/")
        sign_in(page, colleague())
        page.get_by_role("link", name="Delivery problem · CMD-1034").click()
        expect(page.get_by_role("main")).to_contain_text("never got it")
        page.get_by_label("Note for colleagues").fill("The carrier admits it")
        page.get_by_label("Outcome for the customer").fill("A new parcel leaves on Monday")
        page.get_by_label("Reply by email").fill("We are sorry. We are sending it again.")
        page.get_by_role("button", name="Mark as done").click()
        reply = page.locator(".events li", has_text="We are sorry.")
        expect(reply.locator(".delivery .badge")).to_have_text("Sent")
        assert smtp.wait_for(customer, 2).startswith("We are sorry. We are sending it again.\n")

        asking = "Where is my order 1034? My postcode is 75011."
        call(page, server.url, (asking, "Here is their message: A new parcel leaves on Monday."))
        expect(page.get_by_role("log")).not_to_contain_text("admits")
    assert len(smtp.messages) == 2
