"""The widget, on a shop's page at another origin."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.call_page import call, call_until_resumable, press, status
from tests.support.caller import identity
from tests.support.pages import visit
from tests.support.waiting import eventually
from voiceapp.calls.models import Call, Entry


@pytest.fixture
def shop(server, tmp_path):
    """The origin of a shop whose page has a strict policy, and a signed-in customer."""
    tokens = {
        "index": identity("sam@example.com"),
        "basket": identity("sam@example.com", life_s=900),
        "signed-out": "",
        "too-long": identity("sam@example.com", life_s=7200),
    }
    for name, token in tokens.items():
        (tmp_path / f"{name}.html").write_text(f"""<!doctype html><html lang="en">
            <meta http-equiv="Content-Security-Policy" content="default-src {server.url}">
            <meta name="viewport" content="width=device-width">
            <script src="{server.url}/widget.js" data-identity="{token}"></script>
            <h1>A shop</h1>""")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://localhost:{site.server_port}"
        site.shutdown()


@pytest.fixture
def page(fake_xai, shop, agent, chromium):
    agent.allowed_origins = [shop]
    agent.save()
    with visit(chromium(), shop) as page:
        yield page


def open_panel(page):
    press(page, "Call us")
    return page.frame_locator("iframe")


def test_a_listed_site_makes_a_call_as_its_customer(page, fake_xai):
    call(open_panel(page))
    model = fake_xai.connection()
    eventually(lambda: any(model.audio))
    assert Call.objects.get().email == "sam@example.com"

    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Call in progress")).to_be_focused()
    expect(page.locator("iframe")).to_be_hidden()
    assert Call.objects.get().state == Call.State.AGENT


def test_a_call_goes_on_across_the_shops_pages_until_the_customer_signs_out(page, shop):
    call_until_resumable(panel := open_panel(page))
    press(panel, "Mute")
    page.keyboard.press("Escape")  # the shop's page hears of this after it has heard of mute
    press(page, "Call in progress")

    for move in (lambda: page.goto(f"{shop}/basket.html"), page.go_back):
        move()
        expect(status(panel)).to_have_text("With the AI assistant")
        expect(panel.get_by_role("log")).to_contain_text("How can I help?")
        expect(panel.get_by_role("button", name="Unmute")).to_be_visible()
        panel.get_by_role("log").press("Escape")
        press(page, "Call in progress")
    assert Call.objects.count() == 1
    expect(panel.get_by_text("before you signed in")).to_be_hidden()

    page.goto(f"{shop}/signed-out.html")
    expect(status(open_panel(page))).to_have_text("AI assistant")


def test_a_guest_who_signs_in_is_told_to_call_again(page, shop):
    page.goto(f"{shop}/signed-out.html")
    call_until_resumable(panel := open_panel(page))

    page.goto(f"{shop}/basket.html")

    expect(status(panel)).to_have_text("With the AI assistant")
    expect(notice := panel.get_by_text("before you signed in")).to_be_visible()
    press(panel, "Hang up")
    expect(notice).to_be_hidden()
    eventually(lambda: Call.objects.get().state == Call.State.ENDED)
    assert not Entry.objects.filter(kind="notice").exists()  # a change of page is no drop


def test_a_half_typed_message_goes_on_until_the_customer_signs_out(page, shop):
    box = open_panel(page).get_by_label("Your message")
    box.fill("Where is my")
    box.press("Escape")  # the shop's page hears of this after it has heard of the message
    press(page, "Call us")

    page.goto(f"{shop}/basket.html")
    expect(box).to_have_value("Where is my")

    page.goto(f"{shop}/signed-out.html")
    expect(status(open_panel(page))).to_have_text("AI assistant")
    expect(box).to_have_value("")


def test_a_wrong_token_is_explained_in_the_console(page, shop):
    page.goto(f"{shop}/too-long.html")

    with page.expect_console_message(lambda message: "identity" in message.text) as logged:
        call(open_panel(page))

    assert "its exp is more than an hour ahead" in logged.value.text


def test_an_agent_that_is_off_promises_no_answer(page, agent):
    agent.enabled = False
    agent.save()

    expect(open_panel(page).locator("#welcome")).to_contain_text("switched off")


def test_a_failed_load_is_explained_and_the_next_click_tries_again(page, server):
    page.route(f"{server.url}/**", lambda route: route.abort())
    open_panel(page)
    expect(page.get_by_role("alert")).to_contain_text("We could not be reached")
    page.unroute(f"{server.url}/**")

    press(page, "Hide")
    call(open_panel(page))


def test_every_control_is_in_sight_on_a_small_screen(page):
    call(panel := open_panel(page))
    for _with_and_without_the_keypad in range(2):
        for width, height in [(320, 568), (667, 375)]:
            page.set_viewport_size({"width": width, "height": height})
            for part in [page.locator("iframe"), *panel.locator("h1, button:visible").all()]:
                expect(part).to_be_in_viewport(ratio=0.99)
        press(panel, "Keypad")


def test_an_unlisted_site_gets_neither_the_page_nor_a_call(fake_xai, shop, server, chromium):
    with visit(chromium(), shop) as page:
        page.get_by_role("button", name="Call us").click()
        expect(page.get_by_role("alert")).to_have_text("Calls are not available on this site.")
        ask = "(url) => fetch(url, { method: 'POST' }).then((response) => response.status)"
        assert page.evaluate(ask, f"{server.url}/api/calls/") == 403
    assert not Call.objects.exists()
