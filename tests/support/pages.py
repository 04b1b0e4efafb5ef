"""Pages in a real browser."""

from contextlib import contextmanager

from playwright.sync_api import expect

PATIENCE_MS = 60_000


@contextmanager
def visit(browser, url, **options):
    """A page that fails the test if a script throws, or if anything comes from another machine."""
    expect.set_options(timeout=PATIENCE_MS)
    page, faults, requests = browser.new_page(**options), [], []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    yield page
    page.close()
    assert not faults
    assert all(url.startswith(("http://127.0.0.1:", "http://localhost:")) for url in requests)
