import base64
import itertools
import json
from io import BytesIO

import numpy as np
import pytest
import soundfile

from voiceapp.conversation import commands, events
from voiceapp.transports.base import BadFrame
from voiceapp.transports.mulaw import Decoder, Encoder
from voiceapp.transports.twilio import MAX_FRAME_CHARS, TwilioTransport

MULAW = {"samplerate": 8000, "format": "RAW", "subtype": "ULAW"}


def tone(hertz, rate):
    return (16000 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate)).astype(np.int16)


def strengths(samples):
    """Of each whole frequency in one second of audio, against the tone's own."""
    return np.abs(np.fft.rfft(samples)) / (8000 * len(samples))


def message(event, **body):
    return json.dumps({"event": event, "streamSid": "MZ1", **body})


@pytest.fixture
def transport():
    transport = TwilioTransport()
    transport.decode(message("start", start={}))
    return transport


@pytest.mark.parametrize("hertz", [300, 1000, 3300])
def test_a_tone_from_the_line_keeps_its_pitch_length_and_level(hertz):
    line = BytesIO()
    soundfile.write(line, tone(hertz, 8000), **MULAW)
    heard = np.frombuffer(Decoder()(line.getvalue()), np.int16)
    assert len(heard) == 24000
    assert strengths(heard)[hertz] == pytest.approx(1, abs=0.03)
    assert strengths(heard)[4400:].max() < 0.005


@pytest.mark.parametrize(("hertz", "strength"), [(300, 1), (3300, 1), (4400, 0), (9000, 0)])
def test_the_line_gets_the_telephone_band_and_no_alias(hertz, strength):
    line = BytesIO(Encoder()(tone(hertz, 24000).tobytes()))
    heard, _ = soundfile.read(line, dtype="int16", channels=1, **MULAW)
    assert len(heard) == 8000
    assert strengths(heard).max() == pytest.approx(strength, abs=0.03)


@pytest.mark.parametrize("coder", [Decoder, Encoder])
def test_how_audio_is_cut_into_frames_makes_no_difference(coder):
    random = np.random.default_rng(1)
    audio = random.bytes(20_000)
    cuts = [0, 0, 2, 4, *sorted(2 * random.integers(2, 10_000, 200)), len(audio)]
    convert = coder()
    framed = b"".join(convert(audio[a:b]) for a, b in itertools.pairwise(cuts))
    assert framed == coder()(audio)


def test_a_click_comes_through_both_ways_within_five_milliseconds():
    click = np.zeros(480, np.int16)
    click[0] = 30000
    heard = np.frombuffer(Decoder()(Encoder()(click.tobytes())), np.int16)
    assert 0 < heard.argmax() < 120


def test_the_token_comes_from_the_custom_parameters():
    start = message("start", start={"customParameters": {"token": "abc"}})
    assert TwilioTransport().decode(start) == events.TokenPresented("abc")


def test_audio_goes_out_under_the_streams_id(transport):
    frame = json.loads(transport.encode(commands.Play(bytes(960))))
    assert (frame["event"], frame["streamSid"]) == ("media", "MZ1")
    assert base64.b64decode(frame["media"]["payload"]) == b"\xff" * 160


def test_a_played_mark_is_reported_and_a_cleared_one_is_not(transport):
    played, cleared = (transport.encode(commands.SendMark(name)) for name in "ab")
    assert transport.decode(played) == events.MarkPlayed("a")
    assert json.loads(transport.encode(commands.ClearPlayback()))["event"] == "clear"
    assert transport.decode(cleared) is None


@pytest.mark.parametrize(
    ("frame", "event"),
    [
        (message("dtmf", dtmf={"digit": "#"}), events.KeyPressed("#")),
        (message("stop"), events.CallerLeft()),
        (message("dtmf", dtmf={"digit": "A"}), None),
        (message("connected"), None),
        (message("something new"), None),
        ("[]", None),
    ],
)
def test_other_messages(transport, frame, event):
    assert transport.decode(frame) == event


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ("{", "JSON"),
        (message("media", media={"payload": "é!"}), "base64"),
        (message("media", media={"payload": "A" * MAX_FRAME_CHARS}), "at most"),
        (message("start", start={}), "once"),
    ],
    ids=["json", "base64", "size", "restart"],
)
def test_a_bad_frame_is_named(transport, frame, cause):
    with pytest.raises(BadFrame, match=cause):
        transport.decode(frame)
