"""The socket of one connection, and the shapes in which each dialect writes to it."""

import json
import socket
from contextlib import suppress
from uuid import uuid4

from websockets import ConnectionClosed

from tests.fakes.realtime.schema import openai_fault


def new_id(prefix):
    return f"{prefix}_{uuid4().hex[:21]}"


class Wire:
    def __init__(self, provider, websocket):
        self.provider = provider
        self.websocket = websocket
        self.is_xai = provider.dialect == "xai"
        self.acknowledges = True  # false keeps quiet about the items that it adds

    def send(self, kind, **fields):
        event = {"type": kind, "event_id": new_id("event"), **fields}
        if not self.is_xai and (fault := openai_fault("RealtimeServerEvent", event)):
            self.provider.breach("fault_of_the_fake", fault)
        self.send_raw(json.dumps(event))

    def send_raw(self, message):
        """Send anything at all. A list is sent as the fragments of one message."""
        with suppress(ConnectionClosed):
            self.websocket.send(message)

    def error(self, code, message):
        """Send an error as the dialect would: xAI's codes say little, so its message must do."""
        kind = "server_error" if code == "server_error" else "invalid_request_error"
        if self.is_xai:
            own = {"session_expired": "max_duration", "server_error": "internal_error"}
            kind = code = own.get(code, kind)
        self.send("error", error={"type": kind, "code": code, "message": message, "event_id": None})

    def announce(self, item, done=True):
        if not self.acknowledges:
            return
        self.send("conversation.item.added", item=item, previous_item_id=None)
        if done and not self.is_xai:
            self.send("conversation.item.done", item=item, previous_item_id=None)

    def close(self, code=1000, reason=""):
        self.websocket.close(code, reason)

    def drop(self):
        """Cut the connection with no close frame."""
        with suppress(OSError):
            self.websocket.socket.shutdown(socket.SHUT_RDWR)
