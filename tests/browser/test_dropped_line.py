"""The call page when its network fails, and when it is loaded again in the middle of a call."""

import pytest
from playwright.sync_api import expect

from tests.fakes.network import Network
from tests.support.call_page import call, call_until_resumable, press, status, type_message
from tests.support.caller import identity
from tests.support.pages import visit
from tests.support.waiting import eventually
from voiceapp.calls.entry import line
from voiceapp.calls.models import Call
from voiceapp.conversation.audio import BYTES_PER_SECOND

NOTE_LAST_FRAME = """WebSocket = class extends WebSocket {
    constructor(url) {
        super(url).addEventListener("message", () => (window.heardAt = Date.now()));
    }
}; null"""
# Playwright's own scripts count as clicks, so the browser would never hold the sound back.
HOLD_SOUND_BACK = """AudioContext = class extends AudioContext {
    get state() { return window.isAllowed ? super.state : "suspended"; }
    resume() {
        window.isAllowed ||= window.event?.type === "click";
        this.onstatechange?.();
        return super.resume();
    }
};
const { start } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (at) {
    window.played = true;
    start.call(this, at);
};"""


@pytest.fixture
def network(server):
    with Network(server.url) as network:
        yield network


@pytest.fixture
def page(fake_xai, network, chromium, monkeypatch):
    """Its clock runs as usual, and can be moved on. The server waits for it without end."""
    monkeypatch.setattr(line, "COME_BACK_WITHIN_S", 3600)
    with visit(chromium(), "about:blank") as page:
        page.clock.install()
        page.goto(network.url)
        yield page


def pass_time_until(page, words):
    eventually(lambda: page.clock.run_for(500) or status(page).inner_text() == words, 60)


def test_a_silent_drop_is_told_within_ten_seconds_and_the_call_comes_back(page, network, fake_xai):
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 3600)
    page.evaluate(NOTE_LAST_FRAME)
    type_message(page, "Hello")
    expect(page.get_by_role("log")).to_contain_text("I see.")
    network.cut()
    type_message(page, "Is it late?")

    pass_time_until(page, "Reconnecting…")
    assert page.evaluate("Date.now() - heardAt") <= 10_000
    expect(page.get_by_text("we cannot hear you")).to_be_visible()

    network.mend()
    page.clock.resume()
    expect(page.get_by_label("Your message")).to_have_value("Is it late?")
    fake_xai.will_say("It is on time.")
    page.keyboard.press("Enter")
    expect(page.locator(".bubble.agent span")).to_have_text(["I see.", "It is on time."])
    assert Call.objects.count() == 1


def test_a_line_that_stays_down_ends_the_call_and_the_caller_can_call_again(page, network):
    call_until_resumable(page)
    page.get_by_role("button", name="Hang up").focus()
    network.cut()
    pass_time_until(page, "Call ended")
    expect(page.get_by_role("alert")).to_contain_text("The line dropped")
    expect(page.get_by_role("button", name="Call again")).to_be_focused()

    network.mend()
    press(page, "Call again")
    expect(status(page)).to_have_text("With the AI assistant")
    assert Call.objects.count() == 2


@pytest.mark.parametrize("lost", [b"POST /api/calls/", b"GET /ws/"])
def test_connecting_has_a_deadline(page, network, lost):
    network.cut(at=lost)
    type_message(page, "Where is my order?")
    expect(status(page)).to_have_text("Connecting…")
    if b"/ws/" in lost:
        eventually(Call.objects.exists)

    pass_time_until(page, "AI assistant")
    expect(page.get_by_role("alert")).to_contain_text("We could not place the call")
    expect(page.get_by_label("Your message")).to_have_value("Where is my order?")


def test_a_reload_keeps_the_call_its_captions_and_mute_until_the_caller_hangs_up(page, fake_xai):
    call_until_resumable(page)
    model = fake_xai.connection()
    press(page, "Mute")
    eventually(lambda: model.audio[-BYTES_PER_SECOND:] == bytes(BYTES_PER_SECOND))
    before = len(model.audio)

    page.reload()
    expect(status(page)).to_have_text("With the AI assistant")
    expect(page.locator(".bubble")).to_contain_text(["How can I help?"])
    expect(page.get_by_role("button", name="Unmute")).to_be_visible()
    eventually(lambda: len(model.audio) > before + 2 * BYTES_PER_SECOND)
    assert not any(model.audio[before:])

    press(page, "Hang up")
    eventually(lambda: Call.objects.get().end_reason == "caller_left")
    press(page, "Good")
    expect(page.get_by_text("Thank you for telling us.")).to_be_visible()
    page.reload()
    expect(status(page)).to_have_text("AI assistant")


def test_a_reload_keeps_the_identity_but_another_customers_link_gets_a_new_call(page, network):
    for name in ("camille", "sam"):
        page.goto(f"{network.url}/?{name}#identity={identity(f'{name}@example.com')}")
        page.reload()
        call(page)

    emails = Call.objects.order_by("started_at").values_list("email", flat=True)
    assert list(emails) == ["camille@example.com", "sam@example.com"]


def test_sound_that_the_browser_holds_back_is_offered_and_then_played(page, fake_xai):
    page.add_init_script(HOLD_SOUND_BACK)
    page.reload()
    type_message(page, "Hello")
    expect(page.get_by_role("log")).to_contain_text("I see.")
    assert not page.evaluate("window.played")

    press(page, "Turn the sound back on")
    eventually(lambda: page.evaluate("window.played"))
    expect(page.get_by_role("button", name="Turn the sound back on")).to_be_hidden()
