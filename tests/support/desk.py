"""Staff, in a browser or on the desk's socket."""

import json
import threading
from contextlib import suppress

from django.contrib.auth.models import User
from django.test import Client
from websockets import ConnectionClosed
from websockets.sync.client import connect

from tests.support.waiting import eventually
from voiceapp.desk import roles
from voiceapp.desk.roles import Role

PASSWORD = "a long enough password"


def colleague(username="operator", role=Role.OPERATOR):
    roles.assign(user := User.objects.create_user(username, password=PASSWORD), role)
    return user


def signed_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def sign_in(page, user):
    """On the sign-in page."""
    page.locator("[name=username]").fill(user.username)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_selector(".sidebar")


class Headset:
    """What a page of the desk does on its socket. It answers beats for as long as `answers`."""

    def __init__(self, url, client, **options):
        cookie = client.cookies.get("sessionid")
        self.socket = connect(
            url.replace("http", "ws") + "/desk/socket/",
            additional_headers={"Cookie": f"sessionid={cookie.value}"} if cookie else {},
            proxy=None,
            **{"origin": url, **options},
        ).__enter__()
        self.messages, self.frames, self.status, self.answers = [], [], {}, True
        self.on_news = lambda piece: None
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}, default=str))

    def sees(self, **fields):
        eventually(lambda: fields.items() <= self.status.items())

    def got(self, kind):
        return [message for message in self.messages if message["type"] == kind]

    @property
    def news(self):
        return [piece for message in self.got("news") for piece in message["news"]]

    def is_closed_with(self):
        self._thread.join(30)
        return self.socket.close_code

    def _listen(self):
        with suppress(ConnectionClosed):
            for frame in self.socket:
                if isinstance(frame, bytes):
                    self.frames.append(frame)
                    continue
                self.messages.append(message := json.loads(frame))
                for piece in message.get("news", []):
                    self.on_news(piece)
                if message["type"] == "status":
                    self.status = message
                    if self.answers:
                        self.send("here")
