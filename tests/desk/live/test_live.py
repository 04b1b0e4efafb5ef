"""Live calls, from the caller's socket to the operator's."""

from contextlib import suppress
from datetime import timedelta
from uuid import uuid4

import pytest
from channels.layers import get_channel_layer
from django.test import Client
from django.utils import timezone
from websockets import ConnectionClosed

from orders.models import Case
from tests.fakes.realtime import voice
from tests.fakes.voice import say
from tests.support.caller import FRAME_BYTES, Caller
from tests.support.desk import Headset, colleague
from tests.support.waiting import eventually
from tools.signals import sweeping
from voiceapp.calls.live import control
from voiceapp.calls.models import Call, Entry
from voiceapp.desk.live import consumer
from voiceapp.desk.models import AuditEvent, Presence
from voiceapp.desk.roles import Role
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.hearing.recognition import recogniser
from voiceapp.providers.builtin.provider import BuiltinProvider


@pytest.fixture
def caller(fake_xai, dial):
    caller = dial()
    caller.hears("help")
    return caller


@pytest.fixture
def headset(sit, operator):
    return sit(operator)


def take(headset, caller):
    headset.send("take", call=caller.id)
    headset.sees(holding=True)
    caller.gets("state", state="operator")


def ask_for_a_person(provider, caller):
    provider.will_call("transfer_to_operator")
    caller.type("A person, please")


def frames(audio):
    return [audio[at : at + FRAME_BYTES] for at in range(0, len(audio), FRAME_BYTES)]


def logged():
    return list(AuditEvent.objects.order_by("at").values_list("action", flat=True))


def test_only_the_operator_who_has_the_call_reads_a_proof_and_nobody_a_card(caller, headset, sit):
    onlooker = sit(colleague("bea"))
    for each in (headset, onlooker):
        each.send("watch", call=caller.id)
        eventually(lambda each=each: each.got("watching"))
    take(headset, caller)
    caller.type("Postcode 90210, card 4111 1111 1111 1111")

    eventually(lambda: "Postcode 90210, card ••••" in str(headset.news))
    eventually(lambda: "Postcode ••••, card ••••" in str(onlooker.news))
    assert "90210" not in str(onlooker.news)
    assert eventually(Entry.objects.filter(kind="caller").first).text == "Postcode ••••, card ••••"


def test_the_board_gets_all_of_the_open_call_and_only_the_last_line_of_others(
    fake_xai, dial, caller, headset
):
    other = dial()
    headset.send("watch", call=caller.id)
    eventually(lambda: headset.got("watching"))
    caller.type("First <b>caller</b>")
    other.type("Second caller")

    def piece(line):
        return eventually(lambda: [each for each in headset.news if each.get("line") == line])[0]

    assert "First &lt;b&gt;caller&lt;/b&gt;" in piece("First <b>caller</b>")["html"]
    assert "html" not in piece("Second caller")


def test_listening_is_logged_and_brings_the_callers_audio(caller, headset):
    headset.send("listen", call=caller.id)
    headset.sees(hearing=caller.id, holding=False)
    frame = voice("hello", 0.02)
    eventually(lambda: caller.socket.send(frame) or b"\0" + frame in headset.frames)
    assert logged() == ["listen"]


def test_a_listener_is_not_heard(caller, headset):
    headset.send("listen", call=caller.id)
    headset.sees(hearing=caller.id)
    headset.socket.send(aside := voice("aside", 0.02))
    take(headset, caller)
    headset.socket.send(greeting := voice("greeting", 0.02))
    caller.until(lambda: greeting in caller.audio)
    assert aside not in caller.audio


def test_a_hint_reaches_the_agent_and_not_the_caller(fake_xai, caller, headset):
    headset.send("write", call=caller.id, text="Offer a voucher")
    eventually(lambda: Entry.objects.filter(kind="hint").exists())
    caller.ask("Hello?")
    assert "Offer a voucher" in str(fake_xai.connection().messages)
    assert "voucher" not in str(caller.messages)
    assert logged() == ["hint"]


def test_an_operator_types_to_the_caller_and_hands_back(caller, headset):
    take(headset, caller)
    headset.send("write", call=caller.id, text="I am looking into it.")
    caller.hears("looking into it", speaker="operator")
    headset.send("hand_back")
    caller.gets("state", state="agent")
    headset.sees(holding=False, hearing=None)
    assert logged() == ["take_over", "hand_back"]


@pytest.mark.xdist_group("speech")
def test_speech_in_a_take_over_reaches_the_record_masked_and_the_agent_on_hand_back(
    fake_xai, caller, headset
):
    BuiltinProvider.prepare(Setup())
    take(headset, caller)
    caller.hears("joined")
    for frame in frames(say("My postcode is 9 0 2 1 0.")):
        caller.socket.send(frame)
    caller.gets("caption", speaker="caller", final=True)
    promise = say("We will call you back tomorrow.", voice="en_US-ljspeech-medium")
    for frame in frames(promise):
        headset.socket.send(frame)
    caller.until(lambda: promise in caller.audio)
    headset.send("hand_back")

    caller.gets("state", state="agent")
    caller.ask("Thanks")

    replayed = str(fake_xai.connections[-1].messages)
    assert "My postcode is" in replayed
    assert "We will call you back tomorrow." in replayed
    said = Entry.objects.filter(kind__in=["caller", "operator"]).order_by("at")
    eventually(lambda: said.count() == 3)
    assert [(each.kind, each.text) for each in said][:2] == [
        ("caller", "My postcode is ••••."),
        ("operator", "We will call you back tomorrow."),
    ]


def test_without_the_engines_models_a_take_over_goes_on_untranscribed(
    caller, headset, settings, tmp_path, caplog
):
    settings.MODELS_DIR = tmp_path
    recogniser.cache_clear()
    take(headset, caller)
    headset.socket.send(greeting := voice("greeting", 0.02))
    caller.until(lambda: greeting in caller.audio)
    headset.send("hand_back")

    caller.gets("state", state="agent")
    assert "transcribed" not in caplog.text


def test_only_available_operators_are_rung(fake_xai, caller, headset, sit):
    away = sit(colleague("away"))
    headset.send("available", on=True)
    headset.sees(available=True)
    ask_for_a_person(fake_xai, caller)
    headset.sees(waiting=1, ringing={"call": caller.id, "caller": "Unknown caller"})
    away.sees(waiting=1, ringing=None)


def test_of_operators_who_accept_at_once_one_gets_the_call(caller, sit):
    headsets = [sit(colleague(f"operator{n}")) for n in range(4)]
    control.enqueue(caller.id)
    for headset in headsets:
        headset.send("take", call=caller.id)
    eventually(lambda: sum(bool(each.got("error")) for each in headsets) == 3)
    [winner] = [each for each in headsets if not each.got("error")]
    winner.sees(holding=True)
    assert logged() == ["take_over"]


def test_an_operator_holds_one_call_at_a_time(caller, dial, headset):
    take(headset, caller)
    other = dial()
    other.hears("help")
    headset.send("take", call=other.id)
    assert "that you are on" in eventually(lambda: headset.got("error"))[0]["message"]


def test_a_dropped_browser_puts_the_caller_at_the_head_of_the_queue(caller, dial, headset):
    other = dial()
    other.hears("help")
    control.enqueue(other.id)
    take(headset, caller)
    headset.socket.close()
    caller.gets("state", state="queued")
    assert [str(call.pk) for call in control.queue()] == [caller.id, other.id]


def test_deleting_an_operators_account_requeues_their_caller(caller, headset, operator):
    take(headset, caller)
    operator.delete()
    caller.gets("state", state="queued")
    assert [str(call.pk) for call in control.queue()] == [caller.id]


def test_a_page_left_open_for_a_day_still_gets_news(headset):
    headset.send("watch")
    eventually(lambda: headset.got("watching"))
    members = get_channel_layer().groups[control.BOARD]
    members.clear()  # as the layer does after a day
    headset.send("available", on=True)
    headset.sees(available=True)
    control.announce(call := uuid4())
    eventually(lambda: {"call": str(call), "what": "call"} in headset.news)


def test_a_browser_that_falls_silent_counts_as_dropped(caller, headset, monkeypatch):
    take(headset, caller)
    headset.answers = False
    monkeypatch.setattr(consumer, "SILENT_FOR_S", 0)
    caller.gets("state", state="queued")
    assert headset.is_closed_with() == 4408


@pytest.mark.parametrize("is_back", [False, True])
def test_a_caller_whose_operators_server_died_is_requeued(add_call, operator, sit, is_back):
    call = add_call(state="operator", operator=operator)
    Presence.objects.create(user=operator, on_call_at=timezone.now() - timedelta(minutes=1))
    if is_back:
        sit(operator).sees(waiting=1)
    else:
        sweeping.send(None)
    assert list(control.queue()) == [call]


def test_only_a_supervisor_ends_a_colleagues_call(caller, headset, sit):
    take(headset, caller)
    (peer := sit(colleague("peer"))).send("hang_up", call=caller.id)
    assert "supervisor" in eventually(lambda: peer.got("error"))[0]["message"]
    sit(colleague("supervisor", Role.SUPERVISOR)).send("hang_up", call=caller.id)
    assert caller.is_hung_up_on() == "staff"
    headset.sees(holding=False)


def test_with_nobody_free_the_caller_leaves_a_number(fake_xai, caller):
    ask_for_a_person(fake_xai, caller)
    caller.hears("call you back?")
    fake_xai.will_call("request_callback", phone="07700 900123")
    caller.type("Yes, on 07700 900123")
    caller.hears("Is that right?")
    fake_xai.will_call("request_callback", phone="07700 900123")
    caller.type("Yes")
    caller.hears("asked a colleague")
    caller.hang_up()
    assert Case.objects.get().contact == "07700900123"
    assert eventually(lambda: Call.objects.filter(state="ended").first()).outcome == "callback"


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ("{", "Invalid JSON"),
        ("[]", "should be an object"),
        ('{"type": "dance"}', "should be 'here'"),
        ('{"type": "take", "call": 7}', "UUID"),
        ('{"type": "take"}', "This call has ended"),
        (b"\1", "Invalid JSON"),
    ],
)
def test_a_bad_frame_gets_an_error_and_the_socket_lives(headset, frame, cause):
    headset.socket.send(frame)
    headset.send("available", on=True)
    headset.sees(available=True)
    (error,) = headset.got("error")
    assert cause in error["message"]


def test_a_message_past_the_limit_is_refused(caller, headset):
    headset.send("write", call=caller.id, text="x" * 1001)
    assert "1000 characters" in eventually(lambda: headset.got("error"))[0]["message"]


def test_audio_far_ahead_of_real_time_closes_the_socket(headset):
    with suppress(ConnectionClosed):
        for _ in range(20):
            headset.socket.send(bytes(480_000))
    assert headset.is_closed_with() == 4429


def test_an_operator_on_one_server_takes_a_call_on_another(fake_xai, redis, postgres, installation):
    installation.env |= fake_xai.environ | {"REDIS_URL": redis.url, "DATABASE_URL": postgres.url}
    installation.run("migrate")
    script = "from tests.support.desk import *; print(signed_in(colleague()).session.session_key)"
    client = Client()
    client.cookies["sessionid"] = installation.run("shell", "-v0", "-c", script).stdout.strip()
    with installation.server() as first, installation.server() as second:
        caller, headset = Caller(first.url), Headset(second.url, client)
        headset.send("available", on=True)
        headset.sees(available=True)
        ask_for_a_person(fake_xai, caller)
        headset.sees(waiting=1)
        take(headset, caller)

        theirs, ours = voice("caller", 0.02), voice("operator", 0.02)
        eventually(lambda: caller.socket.send(theirs) or b"\0" + theirs in headset.frames)
        eventually(lambda: headset.socket.send(ours) or ours in caller.audio)
        headset.socket.close()
        caller.gets("state", state="queued")
        caller.hang_up()
