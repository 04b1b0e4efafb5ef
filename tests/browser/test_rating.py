"""The rating that the call page asks for."""

from playwright.sync_api import expect

from tests.support.pages import visit
from voiceapp.calls.models import Call


def test_an_ended_call_is_rated_in_one_tap(fake_xai, server, chromium):
    with visit(chromium(), server.url) as page:
        rating = page.locator("#rating")

        page.get_by_label("Your message").fill("Hello")
        page.keyboard.press("Enter")
        expect(page.get_by_role("log")).to_contain_text("How can I help?")
        expect(rating).to_be_hidden()
        page.get_by_role("button", name="Hang up").click()
        expect(rating).to_contain_text("How was this call?")

        page.route("**/api/ratings/**", lambda route: route.abort(), times=1)
        for told in ("That was not sent", "Thank you"):
            rating.get_by_role("button", name="Bad").click()
            expect(rating).to_contain_text(told)
        expect(rating.get_by_role("button", pressed=True)).to_have_text("Bad")
    assert Call.objects.get().rating is False
