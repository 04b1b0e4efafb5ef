"""What a caller does on the call page, or in the widget's frame."""

from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def call(page):
    press(page, "Start a call")
    expect(page.get_by_role("log")).to_contain_text("How can I help?")


def type_message(page, text):
    page.get_by_label("Your message").fill(text)
    page.get_by_label("Your message").press("Enter")


def call_until_resumable(page):
    """The greeting comes before the address to resume at, and any answer after it."""
    call(page)
    type_message(page, "Hello")
    expect(page.locator(".bubble.agent")).to_be_visible()


def status(page):
    return page.locator("#status")
