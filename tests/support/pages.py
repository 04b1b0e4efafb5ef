"""Pages in a real browser."""

from contextlib import closing, contextmanager
from functools import cache

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import find

PATIENCE_MS = 60_000
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def browsers():
    """Gives a function that launches Chromium, once for each microphone. No async test can run."""
    program = find("chromium", "chromium-browser", "google-chrome")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop running on this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")

        @cache
        def launch(*, microphone=None, allow_microphone=True):
            flags = [*QUIET_CHROMIUM, "--use-fake-device-for-media-stream"]
            flags += ["--use-fake-ui-for-media-stream" + ("" if allow_microphone else "=deny")]
            flags += [f"--use-file-for-fake-audio-capture={microphone}%noloop"] * bool(microphone)
            return playwright.chromium.launch(executable_path=program, args=flags)

        yield launch
        connections.close_all()  # Django keeps other connections for async code


@contextmanager
def visit(browser, url, **options):
    """A page that fails the test if a script throws, or if anything comes from another machine."""
    expect.set_options(timeout=PATIENCE_MS)
    page, faults, requests = browser.new_page(**options), [], []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))
    with closing(page):
        page.goto(url)
        yield page
    assert not faults
    assert all(url.startswith(("http://127.0.0.1:", "http://localhost:")) for url in requests)
