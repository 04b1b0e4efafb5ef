"""Twilio's side of a phone call: signed webhooks, then a media stream that plays in real time."""

import base64
import json
import threading
import time
from collections import deque
from contextlib import suppress
from io import BytesIO
from xml.etree import ElementTree

import httpx2
import numpy as np
import soundfile
import soxr
from twilio.request_validator import RequestValidator
from websockets import ConnectionClosed
from websockets.sync.client import connect

from tests.support.waiting import eventually

AUTH_TOKEN = "test-token"
SIGNATURE_SETTINGS = "X-Twilio-Webhooks-Signature-Settings"
# What `From` holds when the caller shows no number.
WITHHELD = ["anonymous", "Restricted", "", "+266696687", "+86282452253", "sip:anonymous@a.invalid"]
LINE = {"samplerate": 8000, "format": "RAW", "subtype": "ULAW"}
FRAME_S, FRAME_BYTES, SILENCE = 0.02, 160, b"\xff"


def send(url, *, shared_key=None, algorithm="HMAC_SHA256", **fields):
    """A webhook request, signed by Twilio's own library: with the auth token, or a shared key."""
    fields = {"CallSid": "CA1", "From": "+15550100", "To": "+15550199"} | fields
    if shared_key:
        signature = RequestValidator(shared_key).compute_signature(url, fields, algorithm)
        headers = {SIGNATURE_SETTINGS: f"key=webhooks_sharedkey_1,algorithm={algorithm}"}
    else:
        signature, headers = RequestValidator(AUTH_TOKEN).compute_signature(url, fields), {}
    headers["X-Twilio-Signature"] = signature
    return httpx2.post(url, data=fields, headers=headers, trust_env=False, timeout=30)


def post(url, **fields):
    """The TwiML that a webhook answers."""
    response = send(url, **fields)
    assert response.status_code == 200, response.text
    return ElementTree.fromstring(response.content)


class Stream:
    """`received` holds the messages that came, and `played` the mu-law that the caller heard."""

    def __init__(self, url, parameters):
        self.url, self.parameters = url, parameters
        self.received, self.played = [], bytearray()
        self.echoes_marks, self.closed = True, False
        self.unplayed = deque()  # frames of audio, and marks
        self._speech = deque()
        self._socket = connect(url.partition("?")[0], proxy=None, max_size=None).__enter__()
        self._send("connected", protocol="Call", version="1.0.0")
        line = {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}
        self._send("start", start={"customParameters": parameters, "mediaFormat": line})
        threading.Thread(target=self._run, daemon=True).start()

    def speak(self, audio):
        """Say some 24 kHz PCM. The line carries silence the rest of the time."""
        mulaw = BytesIO()
        soundfile.write(mulaw, soxr.resample(np.frombuffer(audio, np.int16), 24000, 8000), **LINE)
        self._speech.extend(_frames(mulaw.getvalue()))

    def press(self, keys):
        for key in keys:
            self._send("dtmf", dtmf={"track": "inbound_track", "digit": key})

    def hang_up(self):
        with suppress(ConnectionClosed):
            self._send("stop", stop={"callSid": "CA1"})
        self._socket.close()

    def listen(self):
        """Wait for sound to start and to run out, and return it as 24 kHz PCM."""
        eventually(lambda: self.played and not self.unplayed, 60)
        heard, self.played = self.played, bytearray()
        samples, _ = soundfile.read(BytesIO(heard), dtype="int16", channels=1, **LINE)
        return soxr.resample(samples, 8000, 24000).tobytes()

    def events(self, name):
        return [message for message in self.received if message["event"] == name]

    def _run(self):
        due = time.monotonic()
        with suppress(ConnectionClosed):
            while True:
                try:
                    self._take(json.loads(self._socket.recv(max(0, due - time.monotonic()))))
                except TimeoutError:
                    due += FRAME_S
                    self._tick()
        self.closed = True

    def _take(self, message):
        assert message["streamSid"] == "MZ1"
        if message["event"] == "media":
            self.unplayed.extend(_frames(base64.b64decode(message["media"]["payload"])))
        elif message["event"] == "mark":
            self.unplayed.append(message["mark"])
        elif message["event"] == "clear":
            self.unplayed = deque(each for each in self.unplayed if isinstance(each, dict))
        self.received.append(message)

    def _tick(self):
        until = len(self.played) + FRAME_BYTES
        while self.unplayed and len(self.played) < until:
            if isinstance(self.unplayed[0], bytes):
                self.played += self.unplayed[0]
            elif self.echoes_marks:
                self._send("mark", mark=self.unplayed[0])
            self.unplayed.popleft()
        frame = self._speech.popleft() if self._speech else SILENCE * FRAME_BYTES
        self._send("media", media={"track": "inbound", "payload": base64.b64encode(frame).decode()})

    def _send(self, event, **body):
        self._socket.send(json.dumps({"event": event, "streamSid": "MZ1", **body}))


class PhoneCall(Stream):
    def __init__(self, server_url, **fields):
        verb = post(f"{server_url}/twilio/voice/", **fields).find("Connect")
        self._action, self._fields = verb.get("action"), fields
        parameters = {each.get("name"): each.get("value") for each in verb.iter("Parameter")}
        super().__init__(verb.find("Stream").get("url"), parameters)

    def next_verb(self):
        """Wait for the stream to close, and ask what to do next."""
        eventually(lambda: self.closed, 60)
        verb = post(self._action, **self._fields)[0]
        if verb.tag == "Dial":
            shown = verb.get("callerId", self._fields.get("From"))
            assert shown not in WITHHELD, "13214: Dial: Invalid callerId value"
        return verb


def _frames(mulaw):
    return (mulaw[start : start + FRAME_BYTES] for start in range(0, len(mulaw), FRAME_BYTES))
