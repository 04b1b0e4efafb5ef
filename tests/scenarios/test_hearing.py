"""Numbers that are misheard, and an agent that hears itself."""

import json
from datetime import UTC, datetime

import pytest

from orders.models import Shop
from orders.store.records import LineRecord, OrderRecord
from orders.store.writing import save_orders
from voiceapp.conversation.audio import BYTES_PER_SECOND

# The page's microphone becomes a room in which the loudspeaker is heard at a third of its volume.
LOUDSPEAKER = """
AudioContext.prototype.createMediaStreamSource = function (stream) {
  window.echoCancellation = stream.getAudioTracks()[0].getConstraints().echoCancellation;
  return (window.room = new GainNode(this, { gain: 0.3 }));
};
const { start } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (when) {
  this.connect(window.room);
  start.call(this, when);
};
"""


@pytest.fixture
def orders(server):
    placed = {"placed_at": datetime(2024, 3, 5, tzinfo=UTC), "currency": "GBP"}
    ours = OrderRecord("CMD-1042", status="shipped", postcode="SW1A 1AA", **placed)
    theirs = OrderRecord("CMD-1024", status="cancelled", postcode="M1 1AE", **placed)
    save_orders(Shop.default(), [ours, theirs])


def look_up(model, order_number):
    with model.turn(f"Order {order_number}, postcode SW1A 1AA.") as response:
        call = response.call("check_order", order_number=order_number, postcode="SW1A 1AA")
    return model.output(call)


@pytest.mark.parametrize("heard", ["cmd 1042", "1042", 1042])
def test_an_order_is_found_however_its_number_is_written(provider, orders, start_call, heard):
    _, model = start_call(provider)
    assert look_up(model, heard)["status"] == "shipped"


def test_swapped_digits_reveal_nothing_of_anothers_order(provider, orders, start_call):
    theirs, unknown = (look_up(start_call(provider)[1], each) for each in ("CMD-1024", "CMD-7777"))
    assert theirs == unknown
    assert "cancelled" not in json.dumps(theirs)


def test_a_number_can_be_keyed_in(provider, orders, start_call):
    caller, model = start_call(provider)
    provider.will(
        lambda response: response.call(
            "check_order", order_number=model.messages[-1][1], postcode="SW1A 1AA"
        )
    )
    for key in "1042#":
        caller.send("key", key=key)
    caller.hears("CMD-1042")


def test_push_to_talk_stops_the_agent_answering_its_own_voice(provider, server, chromium):
    provider.hears = "An echo"
    page = chromium().new_page()
    page.add_init_script(LOUDSPEAKER)
    page.goto(server.url)
    page.click("#call")
    model = provider.connection()
    provider.wait_for(lambda: len(model.said) >= 2, "the agent to answer its own answer")
    assert page.evaluate("window.echoCancellation")

    page.click("#push-to-talk")
    provider.wait_for(lambda: model.audio.endswith(bytes(BYTES_PER_SECOND)), "quiet")
    before = len(model.audio)
    with model.response() as response:
        response.say("A long answer", seconds=1)
    page.get_by_text("A long answer").wait_for()
    played_by = len(model.audio) + 2 * BYTES_PER_SECOND
    provider.wait_for(lambda: len(model.audio) > played_by, "the answer to be played")
    assert not any(model.audio[before:])
    assert model.said[-1] == "A long answer"


def test_a_provider_listens_for_the_items_of_an_order_once_it_is_proved(provider, start_call):
    records = [
        OrderRecord(number, postcode="SW1A 1AA", lines=[LineRecord(title=title)])
        for number, title in (("CMD-1042", "Blue teapot"), ("CMD-1024", "Oak tray"))
    ]
    save_orders(Shop.default(), records)
    _caller, model = start_call(provider)

    def terms():
        hints = model.session["audio"]["input"]["transcription"]
        return hints.get("keyterms") or hints.get("keywords") or hints.get("prompt", "").split(", ")

    assert "Blue teapot" not in terms()
    look_up(model, "CMD-1042")

    provider.wait_for(lambda: "Blue teapot" in terms(), "the order's items")
    assert "Oak tray" not in terms()
