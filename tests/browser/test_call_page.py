"""The call page in real Chromium, with a hosted provider faked."""

import pytest
from playwright.sync_api import expect

from tests.fakes.realtime import voice
from tests.fakes.realtime.sound import is_loud
from tests.fakes.voice import wav
from tests.support.call_page import call, press, type_message
from tests.support.caller import identity
from tests.support.pages import visit
from tests.support.waiting import eventually
from voiceapp.calls.live import control
from voiceapp.calls.models import Call
from voiceapp.conversation.audio import BYTES_PER_SECOND
from voiceapp.demo.loading import load


@pytest.fixture(scope="module")
def microphone(tmp_path_factory):
    """It hears a tone that never stops, and that wavers so as not to pass for noise."""
    path = tmp_path_factory.mktemp("microphone") / "tone.wav"
    path.write_bytes(wav(b"".join(voice(str(n), 0.15) for n in range(800))))
    return path


@pytest.fixture
def page(fake_xai, server, chromium, microphone):
    with visit(chromium(microphone=microphone), server.url) as page:
        yield page


def last_second(model):
    return bytes(model.audio[-BYTES_PER_SECOND:])


def test_a_call_is_made_and_ended_by_keyboard_alone(page):
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status").first).to_have_text("With the AI assistant")
    expect(page.get_by_role("log")).to_contain_text("How can I help?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Call again")).to_be_focused()
    eventually(lambda: Call.objects.filter(end_reason="caller_left").exists())


def test_the_microphone_cancels_echo_and_is_let_go_after_the_call(page):
    page.evaluate("""() => {
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (wish) => {
            const stream = await open(wish);
            [window.track] = stream.getTracks();
            return stream;
        };
    }""")
    call(page)
    assert page.evaluate("track.getSettings().echoCancellation")
    press(page, "Hang up")
    assert page.evaluate("track.readyState") == "ended"


def test_push_to_talk_sends_silence_unless_the_button_is_held(page, fake_xai):
    call(page)
    model = fake_xai.connection()
    eventually(lambda: model.audio and is_loud(last_second(model)))
    press(page, "Push to talk")
    eventually(lambda: last_second(model) == bytes(BYTES_PER_SECOND))
    page.keyboard.down("Space")
    eventually(lambda: is_loud(last_second(model)))
    page.keyboard.up("Space")
    eventually(lambda: last_second(model) == bytes(BYTES_PER_SECOND))


def test_mute_sends_silence(page, fake_xai):
    call(page)
    model = fake_xai.connection()
    press(page, "Mute")
    eventually(lambda: last_second(model) == bytes(BYTES_PER_SECOND))
    press(page, "Unmute")
    eventually(lambda: is_loud(last_second(model)))


def test_mute_lasts_through_a_take_over_and_a_hand_back(page, fake_xai, admin_user):
    call(page)
    call_id, _first = Call.objects.get().pk, fake_xai.connection()
    press(page, "Mute")
    for move, status in [
        (control.take_over, "With a person"),
        (control.hand_back, "With the AI assistant"),
    ]:
        move(call_id, admin_user)
        expect(page.get_by_role("status").first).to_have_text(status)
        expect(page.get_by_role("button", name="Unmute")).to_be_visible()

    model = fake_xai.connection()
    eventually(lambda: len(model.audio) >= BYTES_PER_SECOND / 2)
    assert set(model.audio) == {0}


def test_typing_starts_a_call_and_markup_stays_text(page, fake_xai):
    fake_xai.will_say("<i>Hello</i>")
    type_message(page, "<img src=x>")
    expect(page.locator(".bubble.caller")).to_contain_text("<img src=x>")
    expect(page.locator(".bubble.agent")).to_contain_text("<i>Hello</i>")


def test_a_typed_call_offers_the_microphone_and_tells_the_server_of_typing(page, fake_xai):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    type_message(page, "Hello")
    model = fake_xai.connection()
    eventually(lambda: page.get_by_label("Your message").press("a") or '{"type":"typing"}' in sent)

    press(page, "Use microphone")
    eventually(lambda: model.audio and is_loud(last_second(model)))
    expect(page.get_by_role("button", name="Mute", exact=True)).to_be_visible()


def test_a_revised_transcript_replaces_its_caption(page, fake_xai):
    call(page)
    model = fake_xai.connection()
    model.speech_started()
    item = model.speech_stopped()
    model.transcribe(item, "Wear is", final=False)
    expect(page.locator(".bubble.caller span")).to_have_text(["Wear is"])
    model.transcribe(item, "Where is it?")
    expect(page.locator(".bubble.caller span")).to_have_text(["Where is it?"])


def test_keyed_digits_make_a_turn(page):
    call(page)
    press(page, "Keypad")
    for key in "1042#":
        press(page, key)
    expect(page.locator(".bubble.caller").last).to_contain_text("1042")


def test_the_open_keypad_takes_the_keyboards_digits(page):
    call(page)
    press(page, "Keypad")
    page.keyboard.type("1042#")
    expect(page.locator(".bubble.caller").last).to_contain_text("1042")


def test_the_keypad_shows_what_backspace_and_star_leave(page):
    call(page)
    press(page, "Keypad")
    shown = page.evaluate("""() => ["7", "*", "1", "9", "Backspace", "0", "#"].map((key) => {
        dispatchEvent(new KeyboardEvent("keydown", { key }));
        return document.getElementById("keyed").value;
    })""")
    assert shown == ["7", "", "1", "19", "1", "10", ""]
    expect(page.locator(".bubble.caller span")).to_have_text(["10"])


def test_closing_the_keypad_drops_its_digits(page):
    call(page)
    page.evaluate("""() => {
        const toggle = document.getElementById("show-keypad");
        for (const keys of ["77", "10#"]) {
            toggle.click();
            for (const key of keys) dispatchEvent(new KeyboardEvent("keydown", { key }));
            toggle.click();
        }
    }""")
    expect(page.locator(".bubble.caller span")).to_have_text(["10"])


def test_a_half_typed_message_survives_a_reload(page):
    page.get_by_label("Your message").fill("Where is my")

    page.reload()

    expect(page.get_by_label("Your message")).to_have_value("Where is my")


def test_a_change_waits_for_the_yes_button(page, fake_xai, add_tool):
    booked = []

    def book(context) -> dict:
        booked.append(True)
        return {"summary": "It is booked."}

    add_tool(book, read_back=lambda context: "Shall I book it?", changes_things=True)
    call(page)
    fake_xai.will_call("book")
    fake_xai.will_call("book")
    type_message(page, "Book it")
    expect(page.get_by_role("group", name="Shall I book it?")).to_be_visible()
    assert not booked
    press(page, "Yes, go ahead")
    expect(page.get_by_role("log")).to_contain_text("It is booked.")
    expect(page.get_by_role("group", name="Shall I book it?")).to_be_hidden()
    expect(page.get_by_role("log")).to_be_focused()
    assert booked == [True]


def test_the_caller_sees_the_queue_and_then_the_operator(page, admin_user):
    call(page)
    call_id = Call.objects.get().pk
    control.enqueue(call_id)
    expect(page.get_by_text("A person will be with you")).to_be_visible()
    control.take_over(call_id, admin_user)
    expect(page.get_by_role("status").first).to_have_text("With a person")
    control.say(call_id, admin_user, "Hello, this is the shop.")
    expect(page.locator(".bubble.operator")).to_contain_text("Hello, this is the shop.")


def test_a_link_can_carry_the_customers_identity(page, server):
    page.goto(f"{server.url}/?language=en#identity={identity('camille@example.com')}")
    call(page)
    assert Call.objects.get().email == "camille@example.com"
    assert "identity" not in page.url


def test_the_caller_can_choose_french(page, agent):
    agent.languages = ["en", "fr"]
    agent.save()
    page.reload()
    page.get_by_role("link", name="français").click()
    press(page, "Lancer un appel")
    assert eventually(Call.objects.first).language == "fr"


def test_choosing_french_keeps_the_identity_and_translates_the_demo(page, server, agent):
    load()
    agent.languages = ["en", "fr"]
    agent.save()
    page.goto(f"{server.url}/?language=en#identity={identity('camille@example.com')}")
    page.get_by_role("link", name="français").click()
    expect(page.locator(".suggestion small").first).to_contain_text("code postal")
    press(page, "Lancer un appel")
    assert eventually(Call.objects.first).email == "camille@example.com"


def test_the_call_button_is_in_sight_on_a_phone_held_sideways(page):
    load()
    page.set_viewport_size({"width": 700, "height": 340})
    page.reload()
    expect(page.get_by_role("button", name="Start a call")).to_be_in_viewport(ratio=1)


def test_a_suggestion_is_sent_as_a_message(page):
    load()
    page.reload()
    page.get_by_role("button", name="Where is my order").click()
    expect(page.locator(".bubble.caller")).to_contain_text("CMD-1042")


def test_a_busy_line_is_explained(page, settings):
    settings.MAX_CALLS = 0
    press(page, "Start a call")
    expect(page.get_by_role("alert")).to_contain_text("All our lines are busy")
    expect(page.get_by_role("button", name="Start a call")).to_be_visible()


def test_a_message_that_could_not_be_sent_is_kept(page, settings):
    settings.MAX_CALLS = 0
    type_message(page, "Where is my order?")
    expect(page.get_by_role("alert")).to_contain_text("All our lines are busy")
    expect(page.get_by_label("Your message")).to_have_value("Where is my order?")


def test_a_caller_is_told_when_the_lines_fill_before_the_socket_opens(page, settings):
    def fill_the_lines(route):
        response = route.fetch()
        settings.MAX_CALLS = 0
        route.fulfill(response=response)

    page.route("**/api/calls/", fill_the_lines)
    type_message(page, "Where is my order?")
    expect(page.get_by_role("alert")).to_contain_text("All our lines are busy")
    expect(page.get_by_label("Your message")).to_have_value("Where is my order?")


def test_a_refused_microphone_is_explained_and_typing_still_works(fake_xai, server, chromium):
    with visit(chromium(allow_microphone=False), server.url) as page:
        press(page, "Start a call")
        expect(page.get_by_role("alert")).to_contain_text("The microphone is blocked")
        assert not Call.objects.exists()
        fake_xai.will_say("I can read that.")
        type_message(page, "Hello")
        expect(page.get_by_role("log")).to_contain_text("I can read that.")
