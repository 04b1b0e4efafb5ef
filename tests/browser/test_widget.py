"""The widget, on a shop's page at another origin."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.caller import identity
from tests.support.pages import visit
from tests.support.waiting import eventually
from voiceapp.calls.models import Call


@pytest.fixture
def shop(server, tmp_path):
    """The origin of a shop whose page has a strict policy, and a signed-in customer."""
    (tmp_path / "index.html").write_text(f"""<!doctype html><html lang="en">
        <meta http-equiv="Content-Security-Policy" content="default-src {server.url}">
        <script src="{server.url}/widget.js" data-identity="{identity("sam@example.com")}"></script>
        <h1>A shop</h1>""")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://localhost:{site.server_port}"
        site.shutdown()


def test_a_listed_site_makes_a_call_as_its_customer(fake_xai, shop, agent, chromium):
    agent.allowed_origins = [shop]
    agent.save()
    with visit(chromium(), shop) as page:
        page.get_by_role("button", name="Call us").click()
        panel = page.frame_locator("iframe")
        panel.get_by_role("button", name="Start a call").click()
        expect(panel.get_by_role("log")).to_contain_text("How can I help?")
        model = fake_xai.connection()
        eventually(lambda: any(model.audio))
        assert Call.objects.get().email == "sam@example.com"

        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name="Call in progress")).to_be_focused()
        expect(page.locator("iframe")).to_be_hidden()
        assert Call.objects.get().state == Call.State.AGENT


def test_an_unlisted_site_gets_neither_the_page_nor_a_call(fake_xai, shop, server, chromium):
    with visit(chromium(), shop) as page:
        page.get_by_role("button", name="Call us").click()
        expect(page.get_by_role("alert")).to_have_text("Calls are not available on this site.")
        ask = "(url) => fetch(url, { method: 'POST' }).then((response) => response.status)"
        assert page.evaluate(ask, f"{server.url}/api/calls/") == 403
    assert not Call.objects.exists()
