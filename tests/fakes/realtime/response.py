"""One response of the model, from response.created to response.done."""

import json
from base64 import b64encode
from uuid import uuid4

from tests.fakes.realtime.sound import SPEECH_SECONDS, voice
from tests.fakes.realtime.wire import new_id
from tests.support import clock
from voiceapp.conversation.audio import BYTES_PER_SECOND

DELTA_BYTES = BYTES_PER_SECOND // 5
TOKENS = {
    "total_tokens": 1500,
    "input_tokens": 1000,
    "output_tokens": 500,
    "input_token_details": {
        "text_tokens": 600,
        "audio_tokens": 400,
        "cached_tokens": 300,
        "cached_tokens_details": {"text_tokens": 200, "audio_tokens": 100},
    },
    "output_token_details": {"text_tokens": 100, "audio_tokens": 400},
}


class Response:
    """Use it in a `with` block, or end it with `done` or `cancel`, or let it vanish."""

    def __init__(self, connection, metadata=None):
        self.connection = connection
        self.id = new_id("resp")
        self.began_at = clock.now()
        self.active = True
        self.items = []
        self._body = {"id": self.id, "object": "realtime.response", "metadata": metadata}
        self._send = connection.send
        self._send("response.created", response=self._body | {"status": "in_progress"})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.done()

    def say(self, text, seconds=SPEECH_SECONDS, audio=None):
        """Speak, much faster than real time. Returns the item's id."""
        item = self.begin_speech()
        where = self._where(item) | {"content_index": 0}
        audio = audio or voice(text, seconds)
        self.connection.audio_ms[item["id"]] = 1000 * len(audio) // BYTES_PER_SECOND
        for index, word in enumerate(text.split(" ")):
            delta = f" {word}" if index else word
            self._send("response.output_audio_transcript.delta", **where, delta=delta)
        for start in range(0, len(audio), DELTA_BYTES):
            delta = b64encode(audio[start : start + DELTA_BYTES]).decode()
            self._send(self.connection.audio_event, **where, delta=delta)
        self._send("response.output_audio.done", **where)
        self._send("response.output_audio_transcript.done", **where, transcript=text)
        self._close(item, content=[{"type": "output_audio", "transcript": text}])
        with self.connection.changing():
            self.connection.said.append(text)
        return item["id"]

    def begin_speech(self):
        item = self._open(type="message", role="assistant", content=[], status="in_progress")
        part = {"type": "audio", "transcript": ""}
        self._send("response.content_part.added", **self._where(item), content_index=0, part=part)
        return item

    def call(self, name, /, **arguments):
        """Call a function. Returns the id of the tool call."""
        return self.call_with_text(name, json.dumps(arguments))

    def call_with_text(self, name, arguments):
        item = self.begin_call(name, arguments)
        self.connection.open_calls.add(item["call_id"])
        return self.end_call(item, arguments)

    def search(self, name, /, **arguments):
        """One of xAI's own searches, which looks like a function call but takes no output."""
        self.connection.has_news = True
        text = json.dumps(arguments)
        return self.end_call(self.begin_call(name, text), text)

    def begin_call(self, name, arguments):
        xai = self.connection.is_xai
        fields = {"call_id": f"call-{uuid4()}-0", "role": "tool"} if xai else {}
        fields = {"call_id": new_id("call"), "name": name, "arguments": ""} | fields
        item = self._open(type="function_call", status="in_progress", **fields)
        where = self._where(item) | {"call_id": item["call_id"]}
        step = max(len(arguments), 1) if xai else 8
        for start in range(0, len(arguments), step):
            delta = arguments[start : start + step]
            self._send("response.function_call_arguments.delta", **where, delta=delta)
        return item

    def end_call(self, item, arguments, status="completed"):
        fields = {"call_id": item["call_id"], "name": item["name"], "arguments": arguments}
        self._send("response.function_call_arguments.done", **self._where(item), **fields)
        self._close(item, arguments=arguments, status=status)
        return item["call_id"]

    def call_mcp(self, name, /, **arguments):
        """Start a call that the provider makes itself. Returns a function that ends it."""
        text = json.dumps(arguments)
        item = self._open(type="mcp_call", name=name, server_label="shop", arguments="")
        own = {"call_id": new_id("call"), "name": name} if self.connection.is_xai else {}
        self._send("response.mcp_call_arguments.done", **self._where(item), arguments=text, **own)
        item["arguments"] = text
        where = {"item_id": item["id"], "output_index": 0}
        self._send("response.mcp_call.in_progress", **where)
        self.connection.has_news |= self.connection.is_xai  # whose calls may stall

        def end(outcome="completed", cause=""):
            self.connection.has_news = True
            error = {"error": {"type": "tool_execution_error", "message": cause}} if cause else {}
            is_xai = self.connection.is_xai
            self._send(f"response.mcp_call.{outcome}", **where, **(error if is_xai else {}))
            if error and not is_xai:
                item.update(error)
                self._send("response.output_item.done", **self._position(item), item=item)

        return end

    def done(self, status="completed", **details):
        with self.connection.changing():
            if not self.active:
                return
            self.active = False
            self.connection.has_news |= status != "completed"
            body = self._body | {"status": status, "output": self.items}
            if self.connection.is_xai:
                body |= {"status_details": details.get("text", "unimplemented"), "usage": {}}
                usage = TOKENS | {"billable_audio_seconds": self.connection.billable_seconds}
                self._send("response.done", response=body, usage=usage)
            else:
                body |= {"status_details": {"type": status, **details} if details else None}
                self._send("response.done", response=body | {"usage": TOKENS})

    def cancel(self, reason="turn_detected"):
        self.done("cancelled", reason=reason)

    def fail(self, code, message):
        if self.connection.is_xai:
            self.connection.error(code, message)
            self.done("incomplete")
        else:
            self.done("failed", error={"type": "server_error", "code": code, "message": message})

    def vanish(self):
        """End with no response.done, as xAI's do when the caller talks over them."""
        self.active = False

    def _open(self, **fields):
        item = {"id": new_id("item"), **fields}
        self.items.append(item)
        self._send("response.output_item.added", **self._position(item), item=item)
        self.connection.announce(item, done=False)
        return item

    def _close(self, item, **fields):
        item |= {"status": "completed", **fields}
        self._send("response.output_item.done", **self._position(item), item=item)

    def _position(self, item):
        index = 0 if self.connection.is_xai else self.items.index(item)
        return {"response_id": self.id, "output_index": index}

    def _where(self, item):
        return self._position(item) | {"item_id": item["id"]}
