"""The caller's socket, used well and badly."""

import json
import random
from contextlib import suppress
from datetime import timedelta

import pytest
from websockets import ConnectionClosed
from websockets.sync.client import connect

from tests.support.caller import post_call
from tests.support.waiting import eventually
from voiceapp.calls.entry import admission
from voiceapp.calls.live import heartbeat
from voiceapp.calls.models import Call
from voiceapp.transports.base import BadFrame
from voiceapp.transports.browser import BrowserTransport


def refusal_at(url):
    with connect(url, proxy=None) as socket:
        message = json.loads(socket.recv(30))["message"]
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(30)
    assert closed.value.rcvd.code == 4403
    return message


def test_an_address_works_once(dial):
    caller = dial()
    caller.hears("Hello")

    assert "used already" in refusal_at(caller.socket_url)
    assert caller.ask("Still there?") == "I see."


def test_an_address_expires(fake_xai, server, monkeypatch):
    url = post_call(server.url).json()["socket_url"]
    monkeypatch.setattr(admission, "TOKEN_LIFE", timedelta(seconds=-1))

    assert "expired" in refusal_at(url)
    assert fake_xai.handshakes == 0


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (b"\0" * 3, "even"),
        (b"\0" * 100_000, "two seconds"),
        ("{", "JSON"),
        ("[" * 5000, "JSON"),
        ('{"type": "dance"}', "Unknown message"),
        ('{"type": "text", "text": " "}', "1 to 1000"),
        (json.dumps({"type": "text", "text": "x" * 1001}), "1 to 1000"),
        ("x" * 9000, "8000"),
    ],
    ids=range(8),
)
def test_a_bad_frame_is_named_and_the_call_goes_on(dial, frame, cause):
    caller = dial()
    caller.socket.send(frame)

    assert cause in caller.gets("error")["message"]
    assert caller.ask("Still there?") == "I see."


@pytest.mark.parametrize(
    "flood", [["{"] * 20, [bytes(96_000)] * 60, [b""] * 60_000], ids=["bad", "audio", "empty"]
)
def test_a_flood_ends_its_own_call_and_no_other(dial, flood):
    flooder, other = dial(), dial()
    with suppress(ConnectionClosed):
        for frame in flood:
            flooder.socket.send(frame)

    flooder.is_hung_up_on()
    ended = eventually(Call.objects.filter(state="ended").first)
    assert (str(ended.id), ended.end_reason) == (flooder.id, "broke_limit")
    assert other.ask("Still there?") == "I see."


def test_a_message_may_come_in_fragments(dial):
    caller = dial()
    caller.socket.send(['{"type": "text", ', '"text": "Hello"}'])
    assert caller.hears("I see.")

    with suppress(ConnectionClosed):
        caller.socket.send([bytes(600_000)] * 2)
    caller.is_hung_up_on()
    assert caller.socket.close_code == 1009


def test_any_frame_is_understood_or_refused():
    seeded, transport, outcomes = random.Random(0), BrowserTransport(), set()
    values = [
        "text",
        "key",
        "mark",
        "confirm",
        "hang_up",
        "",
        "1",
        "\0",
        "\ud800",
        1,
        None,
        [],
        True,
    ]
    for _ in range(20_000):
        names = seeded.sample(["text", "key", "name", "yes"], 2)
        frame = json.dumps({name: seeded.choice(values) for name in ["type", *names]})
        try:
            outcomes.add(type(transport.decode(frame[: seeded.choice([None, None, 20])])).__name__)
        except BadFrame:
            outcomes.add("refused")

    expected = {"CallerTyped", "KeyPressed", "MarkPlayed", "ButtonPressed", "CallerLeft", "refused"}
    assert outcomes == expected


@pytest.mark.parametrize(
    ("setting", "value", "reason", "words"),
    [
        ("MAX_IDLE_SECONDS", 0.6, "idle", "can't hear you"),
        ("MAX_CALL_MINUTES", 0.01, "time_limit", "time limit"),
    ],
)
def test_a_call_that_goes_on_too_long_is_ended_aloud(dial, settings, setting, value, reason, words):
    setattr(settings, setting, value)
    caller = dial()

    assert caller.hears(words)
    assert caller.is_hung_up_on() == reason


@pytest.mark.parametrize("limit", ["PAID_MINUTES_PER_DAY", "PAID_MINUTES_PER_DAY_PER_IP"])
def test_a_call_that_uses_up_the_paid_minutes_is_ended_aloud(dial, settings, monkeypatch, limit):
    monkeypatch.setattr(heartbeat, "HEARTBEAT_S", 0.1)
    setattr(settings, limit, 0.001)
    caller = dial()

    assert caller.hears("technical problem")
    caller.hang_up()
    assert f"{limit}." in eventually(Call.objects.filter(state="ended").first).failure


def test_keys_past_the_fortieth_are_dropped(dial):
    caller = dial()
    for key in "7" * 45 + "#":
        caller.send("key", key=key)

    assert caller.gets("caption", speaker="caller")["text"] == "7" * 40
