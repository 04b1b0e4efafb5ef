"""Makes the pictures in the docs: `python -m tests.screenshots`.

The calls in them are real ones, typed to the built-in engine on the demo shop.
"""

import os
from contextlib import ExitStack, contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.caller import Caller, identity
from tests.support.programs import ROOT, find
from tests.support.scratch import demo_installation

FOLDER = ROOT / "docs" / "screenshots"
WINDOW = {"width": 1440, "height": 860}
# Chromium's stand-in for a microphone beeps, which would interrupt the agent.
SILENT_MICROPHONE = """navigator.mediaDevices.getUserMedia = async () =>
    new AudioContext().createMediaStreamDestination().stream"""


def save(page, name):
    page.evaluate("document.fonts.ready")
    page.screenshot(path=FOLDER / f"{name}.png", animations="disabled")
    print(FOLDER / f"{name}.png")


@contextmanager
def open_shop():
    """A server, and a browser in which its admin is signed in."""
    with (
        demo_installation(VOICEAPP_MAX_BUILTIN_CALLS="10") as installation,
        ExitStack() as stack,
    ):
        from tests.support.desk import colleague, sign_in
        from voiceapp.desk.roles import Role

        os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs a loop on this thread
        installation.run("fetch_models")
        url = stack.enter_context(installation.server()).url
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=find("chromium", "chromium-browser", "google-chrome"),
            args=[
                "--use-fake-device-for-media-stream",
                "--use-fake-ui-for-media-stream",
            ],
        )
        page = browser.new_context(base_url=url, viewport=WINDOW).new_page()
        page.goto("/desk/")
        sign_in(page, colleague("admin", Role.ADMIN))
        page.get_by_role("switch").check()
        yield url, page


def call(url, *turns, email=None):
    caller = Caller(url, **({"identity": identity(email)} if email else {}))
    caller.hears()
    for turn in turns:
        caller.ask(turn)
    return caller


def main():
    with open_shop() as (url, desk):
        phone = desk.context.new_page()
        phone.add_init_script(SILENT_MICROPHONE)
        phone.goto("/admin/")
        save(phone, "admin")

        phone.goto("/")
        phone.get_by_role("button", name="Start a call").click()
        expect(phone.get_by_role("log")).to_contain_text("help", timeout=60_000)
        for turn, answer in [
            ("Where is my order CMD-1042?", "postcode"),
            ("75011", "The order is for"),
        ]:
            phone.get_by_label("Your message").fill(turn)
            phone.keyboard.press("Enter")
            expect(phone.get_by_role("log")).to_contain_text(answer, timeout=60_000)
        save(phone, "call")

        call(url, "What is your returns policy?", "Thanks, goodbye")
        call(url, "Please cancel order CMD-1043", "Yes", email="jordan@example.com")
        call(url, "What have I ordered?", email="oliver@example.com")
        call(url, "Do you deliver on Saturdays?")
        turns = ["Where is order CMD-1041?", "SW1A 1AA", "That's late, can I speak to someone?"]
        waiting = call(url, *turns)
        desk.locator("#ringing").wait_for()
        desk.locator("#answer").click()
        waiting.gets("state", state="operator")
        desk.locator("#write input").fill("Hello, I'm sorry about the delay. I'm asking UPS now.")
        desk.keyboard.press("Enter")
        expect(desk.locator(".bubble.operator")).to_be_visible(timeout=60_000)
        expect(desk.locator(".summary")).to_contain_text("speak to someone")
        desk.locator("#timeline").click(position={"x": 5, "y": 5})
        save(desk, "desk")

        phone.goto("/admin/tools/toolconfig/")
        save(phone, "tools")


if __name__ == "__main__":
    main()
