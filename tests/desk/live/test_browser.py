"""The desk in real Chromium, with a hosted provider faked."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.fakes.realtime import voice
from tests.fakes.voice import wav
from tests.support.desk import PASSWORD, colleague, sign_in
from tests.support.pages import visit
from tests.support.waiting import eventually
from voiceapp.calls.live import control
from voiceapp.calls.models import Call
from voiceapp.conversation.audio import SAMPLE_RATE
from voiceapp.desk.live.availability import available_operators
from voiceapp.desk.roles import Role

CALLER_HZ, OPERATOR_HZ = 2500, 3500
# Notes the pitch of whatever the page plays.
EARS = """
    window.pitches = new Set();
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (...when) {
        const samples = this.buffer.getChannelData(0);
        const rises = samples.filter((sample, at) => sample > 0 && samples[at - 1] <= 0).length;
        pitches.add(500 * Math.round(rises / this.buffer.duration / 500));
        start.apply(this, when);
    };
"""
# To the page, its socket is still connecting until `openSocket()`.
HOLD_SOCKET_BACK = """WebSocket = class extends WebSocket {
    get readyState() { return this.isLet ? super.readyState : WebSocket.CONNECTING; }
    set onopen(listener) {
        const opened = new Promise((resolve) => this.addEventListener("open", resolve));
        window.openSocket = () => opened.then(() => ((this.isLet = true), listener()));
    }
    set onmessage(listener) { super.onmessage = (event) => this.isLet && listener(event); }
}"""


@pytest.fixture
def humming(chromium, tmp_path):
    """A browser whose microphone hums in bursts: a steady tone would be suppressed as noise."""

    def launch(hz):
        at = np.arange(120 * SAMPLE_RATE) / SAMPLE_RATE
        samples = 12000 * np.sin(2 * np.pi * hz * at) * (at % 0.6 < 0.3)
        (file := tmp_path / f"{hz}.wav").write_bytes(wav(samples.astype("<i2").tobytes()))
        return chromium(microphone=file)

    return launch


@pytest.fixture
def desk(server, chromium):
    with visit(chromium(allow_microphone=False), f"{server.url}/desk/") as page:
        sign_in(page, colleague("supervisor", Role.SUPERVISOR))
        yield page


def test_becoming_available_before_the_socket_opens_counts(server, chromium):
    with visit(chromium(), f"{server.url}/desk/") as page:
        page.add_init_script(HOLD_SOCKET_BACK)
        sign_in(page, colleague())
        page.get_by_role("switch").check()
        page.evaluate("openSocket()")

        eventually(lambda: len(available_operators()) == 1)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def hears(page, hz):
    eventually(lambda: page.evaluate(f"pitches.has({hz})"), 60)


def test_a_caller_and_an_operator_hear_each_other_until_the_hand_back(
    fake_xai, server, humming, operator
):
    with (
        visit(humming(CALLER_HZ), server.url) as phone,
        visit(humming(OPERATOR_HZ), f"{server.url}/desk/inbox/") as desk,
    ):
        phone.evaluate(f"() => {{ {EARS} }}")
        desk.add_init_script(EARS)
        sign_in(desk, operator)
        desk.get_by_role("switch").check()
        eventually(lambda: available_operators().exists())

        press(phone, "Start a call")
        expect(phone.get_by_role("log")).to_contain_text("help")
        fake_xai.will_call("transfer_to_operator")
        phone.get_by_label("Your message").fill("My teapot is broken, get me a person")
        phone.keyboard.press("Enter")
        press(desk, "Answer")

        expect(desk.locator(".summary")).to_contain_text("My teapot is broken")
        hears(desk, CALLER_HZ)
        hears(phone, OPERATOR_HZ)

        press(desk, "Hand back")
        expect(phone.get_by_role("status").first).to_have_text("With the AI assistant")
        fake_xai.will_say("What else can I do?")
        phone.get_by_label("Your message").fill("One more thing")
        phone.keyboard.press("Enter")
        for page in (phone, desk):
            expect(page.get_by_role("log")).to_contain_text("What else can I do?")


def test_a_call_is_followed_taken_and_ended_by_keyboard_with_no_microphone(fake_xai, dial, desk):
    caller = dial()
    caller.ask("Hello <img src=x> there")
    expect(desk.locator("[data-row]")).to_have_count(1)
    desk.keyboard.press("j")
    desk.keyboard.press("Enter")
    expect(desk.get_by_role("log")).to_contain_text("Hello <img src=x> there")
    caller.type("And <i>live</i> too")
    expect(desk.get_by_role("log")).to_contain_text("And <i>live</i> too")

    desk.keyboard.press("t")
    expect(desk.locator("#trouble")).to_contain_text("microphone is not available")
    desk.keyboard.type("Typing instead\n")
    caller.hears("Typing instead", speaker="operator")

    press(desk, "Hang up")
    press(desk, "End the call")
    assert caller.is_hung_up_on() == "staff"
    expect(desk.get_by_text("All quiet")).to_be_visible()


def take_over(desk, caller):
    desk.locator("[data-row]").click()
    press(desk, "Take over")
    caller.gets("state", state="operator")
    expect(box := desk.get_by_label("Message", exact=True)).to_be_focused()
    return box


def test_letters_go_to_the_caller_wherever_the_operator_last_clicked(fake_xai, dial, desk):
    take_over(desk, caller := dial())
    desk.keyboard.type("Hello")
    press(desk, "Send")
    desk.keyboard.type("Bear with me\n")
    caller.hears("Bear with me", speaker="operator")
    desk.get_by_role("log").click()
    desk.keyboard.type("Back again\n")
    caller.hears("Back again", speaker="operator")
    desk.keyboard.press("Escape")
    desk.keyboard.press("b")
    caller.gets("state", state="agent")


def test_a_message_lost_in_a_network_cut_is_kept_to_send_again(fake_xai, dial, desk):
    box = take_over(desk, caller := dial())
    desk.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (frame) {
            this.addEventListener("message", ({ data }) => {
                window.isWritten ||= String(data).includes('"written"');
            });
            if (!frame.includes("refund")) return send.call(this, frame);
            WebSocket.prototype.send = send;
            this.close();
        };
    }""")
    desk.keyboard.type("One moment\n")
    eventually(lambda: desk.evaluate("window.isWritten"))
    desk.keyboard.type("Your refund is on its way\n")
    expect(desk.locator("#unsent")).to_contain_text("Your refund is on its way")
    desk.locator("#accept").click()
    expect(box).to_have_value("Your refund is on its way")
    desk.keyboard.press("Enter")
    caller.hears("Your refund is on its way", speaker="operator")


def test_changing_ones_password_keeps_the_caller(server, fake_xai, dial, desk):
    take_over(desk, caller := dial())
    token = desk.locator("[name=csrfmiddlewaretoken]").first.input_value()
    form = dict.fromkeys(["new_password1", "new_password2"], "another long one")
    form |= {"old_password": PASSWORD, "csrfmiddlewaretoken": token}
    changed = desk.request.post(f"{server.url}/desk/password/", form=form)
    assert "Your password is changed" in changed.text()
    desk.keyboard.type("Still here\n")
    caller.hears("Still here", speaker="operator")
    with desk.expect_navigation():  # to a socket of the new session
        press(desk, "Hand back")
    expect(desk.locator("#take")).to_be_visible()


def test_listening_plays_the_caller(fake_xai, dial, desk):
    caller = dial()
    desk.evaluate(f"() => {{ {EARS} }}")
    desk.locator("[data-row]").click()
    press(desk, "Listen in")
    eventually(lambda: caller.socket.send(voice("a", 0.02)) or desk.evaluate("pitches.size"))
    expect(desk.locator("#listen")).to_have_attribute("aria-pressed", "true")


def test_closing_the_page_requeues_the_caller(fake_xai, dial, desk):
    caller = dial()
    desk.locator("[data-row]").click()
    press(desk, "Take over")
    caller.gets("state", state="operator")
    desk.close()
    caller.gets("state", state="queued")
    assert list(control.queue()) == [Call.objects.get()]


def test_a_recording_plays_from_a_line_of_the_timeline(server, desk, add_call):
    call = add_call(*({"kind": "agent", "text": str(n)} for n in range(9)), recorded=True)
    desk.goto(f"{server.url}/desk/calls/{call.pk}/")
    desk.locator("audio").evaluate("a => { a.onplaying = () => (window.from ??= a.currentTime) }")
    desk.locator(".seek").nth(6).click()
    assert 6 <= eventually(lambda: desk.evaluate("window.from")) < 9


def test_the_chosen_theme_lasts_from_page_to_page(desk):
    desk.get_by_role("button", name="Your account").click()
    press(desk, "Light or dark")
    desk.keyboard.press("2")
    expect(desk.get_by_role("heading", level=1)).to_have_text("Inbox")
    expect(desk.locator("html")).to_have_css("color-scheme", "dark")
