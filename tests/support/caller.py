"""A caller on a real socket, for tests that read like the call."""

import json
import ssl
import threading
import time
from contextlib import suppress
from copy import copy

import httpx2
import jwt
from django.conf import settings
from websockets import ConnectionClosed
from websockets.sync.client import connect

from tests.support import clock
from voiceapp.conversation.audio import BYTES_PER_SECOND, seconds

FRAME_BYTES = BYTES_PER_SECOND // 50
PATIENCE_S = 60
TRUST = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading the usual authorities takes 40 ms a call


def identity(email, *, life_s=600, key=None):
    claims = {"email": email, "exp": int(time.time()) + life_s}
    return jwt.encode(claims, key or settings.IDENTITY_KEYS[0], "HS256")


def post_call(url, headers=None, **body):
    options = {"trust_env": False, "verify": TRUST, "timeout": 30}
    return httpx2.post(f"{url}/api/calls/", json=body, headers=headers, **options)


class Caller:
    """`marks` is when it acknowledges audio: "at once" (so tests are quick), "played" or "never".

    `messages` holds the JSON frames received, and `sounds` the (start, audio) of the binary ones,
    as a player would schedule them.
    """

    def __init__(self, url, *, marks="at once", **body):
        response = post_call(url, **body)
        assert response.status_code == 201, response.text
        self.id, self.socket_url = response.json()["call"], response.json()["socket_url"]
        self.marks = marks
        self._connect(self.socket_url)

    def _connect(self, url):
        self.messages, self.sounds = [], []
        self.closed = False
        self.silent_at = 0.0
        self.socket = connect(url, proxy=None, compression=None, max_size=None).__enter__()
        self._news = threading.Condition()
        self._read_up_to = 0
        threading.Thread(target=self._listen, daemon=True).start()

    # Doing

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def type(self, text):
        self.send("text", text=text)

    def speak(self, audio, *, then_silence_s=1.5):
        """Stream audio in real time. Returns when its last sample was sent."""
        began = clock.now()
        padded = audio + bytes(2 * round(then_silence_s * BYTES_PER_SECOND / 2))
        for at in range(0, len(padded), FRAME_BYTES):
            clock.sleep_until(began + (at + FRAME_BYTES) / BYTES_PER_SECOND)
            self.socket.send(padded[at : at + FRAME_BYTES])
        return began + seconds(audio)

    def ask(self, text):
        """Type, and return the agent's next words."""
        self._read_up_to = len(self.messages)
        self.type(text)
        return self.hears(speaker="agent")

    def hang_up(self):
        self.socket.close()

    def ask_to_resume(self):
        """Returns the path at which the call can be taken up again."""
        self.send("resumable")
        return self.gets("resume")["path"]

    def drop(self):
        self.socket.close()
        self.until(lambda: self.closed)

    def resumed(self, url, path):
        """The same caller on a new socket, with nothing received so far."""
        again = copy(self)
        again._connect(url.replace("http", "ws", 1) + path)
        return again

    # Waiting

    def until(self, condition, patience_s=PATIENCE_S):
        with self._news:
            self._news.wait_for(lambda: condition() or self.closed, patience_s)
            result = condition()
        assert result, f"It never came. The caller got: {self.messages}"
        return result

    def gets(self, kind, where=lambda message: True, **fields):
        """The next unread message of this kind, with these fields."""

        def find():
            for at, message in enumerate(self.messages[self._read_up_to :], self._read_up_to):
                if {"type": kind, **fields}.items() <= message.items() and where(message):
                    return at + 1
            return None

        self._read_up_to = self.until(find)
        return self.messages[self._read_up_to - 1]

    def hears(self, words="", **fields):
        """The next final caption, not the caller's own, that holds these words."""

        def fits(caption):
            return caption["speaker"] != "caller" and words.lower() in caption["text"].lower()

        return self.gets("caption", fits, final=True, **fields)["text"]

    def is_hung_up_on(self):
        """Wait for the socket to close, and return the reason given, if any."""
        self.until(lambda: self.closed)
        return next((each["reason"] for each in self.messages if each["type"] == "end"), None)

    # Looking back

    @property
    def audio(self):
        return b"".join(audio for _, audio in self.sounds)

    def captions(self, *speakers):
        latest = {each["key"]: each for each in self.messages if each["type"] == "caption"}
        return [each["text"] for each in latest.values() if each["speaker"] in speakers]

    def _listen(self):
        with suppress(ConnectionClosed):
            for frame in self.socket:
                with self._news:
                    self._take(frame)
                    self._news.notify_all()
        with self._news:
            self.closed = True
            self._news.notify_all()

    def _take(self, frame):
        now = clock.now()
        if isinstance(frame, bytes):
            self.sounds.append((max(now, self.silent_at), frame))
            self.silent_at = self.sounds[-1][0] + seconds(frame)
            return
        self.messages.append(message := json.loads(frame))
        if message["type"] == "clear":
            self.silent_at = now
        elif message["type"] == "mark" and self.marks == "at once":
            self.silent_at = now
            self._acknowledge(message["name"], now)
        elif message["type"] == "mark" and self.marks == "played":
            due = [message["name"], self.silent_at]
            threading.Thread(target=self._acknowledge, args=due, daemon=True).start()

    def _acknowledge(self, name, at):
        clock.sleep_until(at)
        with suppress(ConnectionClosed):
            self.send("mark", name=name)
