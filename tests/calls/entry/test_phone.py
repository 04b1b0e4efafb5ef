"""Whole phone calls, with Twilio faked on a real socket."""

import time
from xml.etree.ElementTree import canonicalize, tostring

import numpy as np
import pytest
from django.core.management import call_command
from twilio.request_validator import RequestValidator
from twilio.twiml.voice_response import VoiceResponse

from tests.fakes.realtime import voice
from tests.fakes.twilio import AUTH_TOKEN, WITHHELD, PhoneCall, Stream, post, send
from tests.fakes.voice import mentions, say, transcribe
from tests.support.waiting import eventually
from voiceapp.calls.live import control
from voiceapp.calls.models import Agent, Call, Entry
from voiceapp.demo.loading import load
from voiceapp.runtime.stopping import draining


@pytest.fixture(autouse=True)
def twilio_settings(settings):
    settings.TWILIO_AUTH_TOKEN, settings.PUBLIC_URL = AUTH_TOKEN, "https://voice.example"


@pytest.fixture
def url(server, settings, twilio_settings):
    settings.PUBLIC_URL = server.url
    return server.url


@pytest.fixture
def ring(url):
    """Make a phone call, and listen to the greeting. List it after any provider."""
    calls = []

    def start(**fields):
        calls.append(PhoneCall(url, **fields))
        calls[-1].listen()
        return calls[-1]

    yield start
    for call in calls:
        call.hang_up()


def pitch(audio):
    samples = np.frombuffer(audio, np.int16)
    return np.abs(np.fft.rfft(samples)).argmax() * 24000 / len(samples)


def stored(kind, words):
    return Entry.objects.filter(kind=kind, text__contains=words).exists()


@pytest.mark.parametrize(
    ("signed_as", "token", "status"),
    [
        ("https://voice.example/twilio/voice/?a=1", AUTH_TOKEN, 200),
        ("https://voice.example:443/twilio/voice/?a=1", AUTH_TOKEN, 200),
        ("https://voice.example/twilio/voice/", AUTH_TOKEN, 403),
        ("http://testserver/twilio/voice/?a=1", AUTH_TOKEN, 403),
        ("https://voice.example/twilio/voice/?a=1", "another", 403),
    ],
)
def test_a_webhook_must_be_signed_for_our_public_address(client, db, signed_as, token, status):
    fields = {"From": "+15550100", "FromCity": "Orléans", "CallSid": "CA1"}
    headers = {"X-Twilio-Signature": RequestValidator(token).compute_signature(signed_as, fields)}
    assert client.post("/twilio/voice/?a=1", fields, headers=headers).status_code == status
    assert Call.objects.count() == (status == 200)


def test_without_an_auth_token_no_webhook_is_taken(client, db, settings):
    settings.TWILIO_AUTH_TOKEN = ""
    signature = RequestValidator("").compute_signature("https://voice.example/twilio/voice/", {})
    response = client.post("/twilio/voice/", headers={"X-Twilio-Signature": signature})
    assert (response.status_code, "TWILIO_AUTH_TOKEN" in response.text) == (403, True)


@pytest.mark.parametrize(
    ("key", "algorithm", "status"),
    [
        ("shared", "HMAC_SHA256", 200),
        ("shared", "HMAC_SHA1", 200),
        (AUTH_TOKEN, "HMAC_SHA256", 403),
    ],
)
def test_a_webhook_may_be_signed_with_a_shared_key(url, settings, key, algorithm, status):
    settings.TWILIO_SHARED_KEY_SECRET = "shared"
    assert send(f"{url}/twilio/voice/", shared_key=key, algorithm=algorithm).status_code == status


def test_a_shared_key_that_we_lack_is_named(url):
    response = send(f"{url}/twilio/voice/", shared_key="shared")
    assert (response.status_code, "TWILIO_SHARED_KEY_SECRET" in response.text) == (403, True)


def test_a_server_that_is_stopping_lets_another_take_the_call(url):
    draining.set()
    try:
        assert send(f"{url}/twilio/voice/").status_code == 503
    finally:
        draining.clear()


def test_whatever_names_no_caller_is_a_withheld_number(url):
    for caller_id in [*WITHHELD, "+1555\x000100", "+15550100", "client:ada"]:
        post(f"{url}/twilio/voice/", From=caller_id, To="+1555\x000199")
    addresses = Call.objects.order_by("started_at").values_list("address", flat=True)
    assert list(addresses) == ["withheld"] * (len(WITHHELD) + 1) + ["+15550100", "client:ada"]


def test_the_answer_is_the_twiml_that_twilios_library_writes(url):
    ours = post(f"{url}/twilio/voice/")
    theirs = VoiceResponse()
    connect = theirs.connect(action=f"{url}/twilio/after-stream/{Call.objects.get().pk}/")
    stream = connect.stream(url=f"{url.replace('http', 'ws')}/ws/twilio/")
    stream.parameter(name="token", value=ours.find(".//Parameter").get("value"))
    assert canonicalize(tostring(ours)) == canonicalize(str(theirs))


def test_the_number_dialled_chooses_the_agent(url):
    paris = Agent.objects.create(slug="paris", phone_number="+33199001234", languages=["fr"])
    post(f"{url}/twilio/voice/", To="+33199001234")
    call = Call.objects.get()
    assert (call.agent, call.language, call.channel, call.email) == (paris, "fr", "phone", "")


def test_a_caller_is_told_when_the_lines_are_busy(url, settings):
    settings.MAX_CALLS = 0
    apology, ending = post(f"{url}/twilio/voice/")
    assert (apology.tag, "busy" in apology.text, ending.tag) == ("Say", True, "Hangup")


def test_a_caller_is_told_when_the_lines_filled_before_the_stream_opened(url, settings):
    verb = post(f"{url}/twilio/voice/").find("Connect")
    settings.MAX_CALLS = 0
    stream = Stream(
        verb.find("Stream").get("url"), {"token": verb.find(".//Parameter").get("value")}
    )
    eventually(lambda: stream.closed)
    assert "busy" in post(verb.get("action")).findtext("Say")


def test_a_caller_is_told_when_the_stream_never_opened(url):
    action = post(f"{url}/twilio/voice/").find("Connect").get("action")
    assert "cut off" in post(action).findtext("Say")


def test_a_stream_with_no_token_or_a_used_one_reaches_no_provider(fake_xai, ring):
    first = ring()
    fake_xai.connection()
    for parameters in ({}, {"token": "made-up"}, first.parameters):
        stream = Stream(first.url, parameters)
        eventually(lambda stream=stream: stream.closed)
        assert not stream.received
    assert len(fake_xai.connections) == 1
    assert not first.closed


def test_a_whole_call_on_a_hosted_provider(provider, ring):
    load()
    call, model = ring(), provider.connection()
    provider.hears = "Where is order 1042? The postcode is 75011."
    provider.will_call("check_order", order_number="1042", postcode="75011")
    call.speak(voice("a question", 0.5))
    model.wait_until_said("shipped")
    assert pitch(call.listen()) == pytest.approx(pitch(voice(model.said[-1])), abs=10)
    assert pitch(model.audio) == pytest.approx(pitch(voice("a question")), abs=10)

    provider.will_call("end_call")
    call.speak(voice("goodbye", 0.5))
    assert call.next_verb().tag == "Hangup"


@pytest.mark.xdist_group("speech")
def test_a_whole_call_on_the_built_in_engine(ring):
    load()
    call_command("fetch_models")
    call = ring()
    call.speak(say("Where is my order C M D ten forty-two?"))
    eventually(lambda: stored(Entry.Kind.AGENT, "postcode"), 120)
    assert mentions(transcribe(call.listen()), "give me the delivery postcode")
    call.press("75011#")
    eventually(lambda: stored(Entry.Kind.AGENT, "shipped"), 120)
    assert mentions(transcribe(call.listen()), "1042 has been shipped")
    call.speak(say("That is all, thank you. Goodbye."))
    assert call.next_verb().tag == "Hangup"


def test_a_tone_reaches_the_caller_at_its_pitch_and_length(provider, ring):
    call = ring()
    with provider.connection().turn("Hello") as response:
        response.say("A tone", seconds=1)
    eventually(lambda: len(call.played) >= 8000)
    heard = call.listen()
    assert len(heard) == len(voice("A tone", 1))
    assert pitch(heard) == pytest.approx(pitch(voice("A tone", 1)), abs=1)


def test_an_interruption_empties_twilios_buffer_and_truncates_to_what_was_heard(provider, ring):
    call, model = ring(), provider.connection()
    began = time.monotonic()
    with model.turn("Hello") as response:
        response.say("A long answer", seconds=40)
    eventually(lambda: len(call.played) > 2 * 8000)
    model.speech_started()
    heard_ms = model.expect("conversation.item.truncate")["audio_end_ms"]
    assert 1500 < heard_ms <= 1000 * (time.monotonic() - began)
    eventually(lambda: call.events("clear") and not call.unplayed)


def say_goodbye(model, seconds):
    with model.turn("That's all") as response:
        response.say("Goodbye", seconds=seconds)
        hang_up = response.call("end_call")
    model.output(hang_up)


def test_the_line_stays_open_until_the_goodbye_has_played(provider, ring):
    call = ring()
    say_goodbye(provider.connection(), seconds=2)
    assert call.next_verb().tag == "Hangup"
    assert len(call.played) >= 2 * 8000


def test_the_line_closes_though_the_goodbyes_mark_never_returns(fake_xai, ring):
    call = ring()
    call.echoes_marks = False
    say_goodbye(fake_xai.connection(), seconds=0.5)
    assert call.next_verb().tag == "Hangup"


def test_a_caller_who_interrupts_the_goodbye_is_still_answered(provider, ring):
    call, model = ring(), provider.connection()
    say_goodbye(model, seconds=20)
    eventually(lambda: call.played)
    with model.turn("Wait, one more thing") as response:
        response.say("Go on")
    eventually(lambda: stored(Entry.Kind.AGENT, "Go on"))
    assert call.events("clear")
    assert not call.closed


def test_hanging_up_ends_the_call_and_the_providers_connection(fake_xai, ring):
    call, model = ring(), fake_xai.connection()
    call.hang_up()
    model.wait_until_closed()
    eventually(lambda: Call.objects.filter(state=Call.State.ENDED).exists())


def test_an_operator_takes_a_phone_call_over(fake_xai, ring, admin_user):
    call, call_id = ring(), Call.objects.get().pk
    assert control.take_over(call_id, admin_user)
    call.listen()  # The caller is told.
    control.speak(call_id, admin_user, voice("an operator", 0.5))
    assert pitch(call.listen()) == pytest.approx(pitch(voice("an operator")), abs=10)


@pytest.mark.parametrize(("caller", "shown"), [("+15550100", None), ("anonymous", "+15550199")])
def test_with_nobody_at_the_desk_a_caller_is_put_through_to_a_number(
    fake_xai, ring, agent, caller, shown
):
    agent.transfer_number = "+442079460000"
    agent.save()
    call = ring(From=caller)
    with fake_xai.connection().turn("A person, please") as response:
        response.call("transfer_to_operator")
    dial = call.next_verb()
    assert (dial.tag, dial.text, dial.get("callerId")) == ("Dial", "+442079460000", shown)
    assert post(dial.get("action"), DialCallStatus="completed")[0].tag == "Hangup"
    assert "nobody" in post(dial.get("action"), DialCallStatus="no-answer").findtext("Say")
