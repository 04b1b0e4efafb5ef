"""One conversation: what a test makes the provider do, and how it takes what the product sends."""

import json
import traceback
from base64 import b64decode
from contextlib import contextmanager, suppress

from websockets import ConnectionClosed

from tests.fakes.realtime.response import Response
from tests.fakes.realtime.schema import client_fault
from tests.fakes.realtime.sound import is_loud
from tests.fakes.realtime.wire import Wire, new_id
from tests.support import clock
from voiceapp.conversation.audio import BYTES_PER_SECOND

END_OF_TURN_MS = 500
TRANSCRIPTION = "conversation.item.input_audio_transcription"


class Connection(Wire):
    def __init__(self, provider, websocket):
        super().__init__(provider, websocket)
        self.session = None  # the settings that the product sent
        self.received = []  # every event but audio, each with its time under "at"
        self.items = []  # those that the product added
        self.outputs = {}  # by the id of the tool call
        self.said = []
        self.closed = False
        self.audio_event = "response.output_audio.delta"
        self.billable_seconds = 0

        self.open_calls = set()
        self.audio_ms = {}
        self.has_news = False  # whether a response would have anything to answer
        self._heard = bytearray()
        self._ready = False
        self._response = None
        self._speech = None  # the id of the turn that the caller is speaking
        self._last_sound_ms = 0
        self._unspoken = []  # outputs that no response has seen
        self._unanswered = False  # the caller has had a turn since the last response
        self._expected = {}

    # The caller, as the provider perceives them

    def turn(self, text):
        """The caller says this, and a response begins that the test is to play."""
        with self.changing():
            if not self.provider.responds_early:
                self.transcribe(self.speech_stopped(), text)
                return self.response()
            if not self._speech:
                self.speech_started()
            response = self.response()
            self.transcribe(self.speech_stopped(), text)
            self.has_news = self._unanswered = False
            return response

    def caller_says(self, text):
        """The caller says this, and the model answers as planned."""
        with self.changing():
            outputs = self._unspoken
            self._play(self.turn(text), outputs, asked=True)

    def speech_started(self, cancel=True):
        with self.changing():
            self._speech = item_id = new_id("item")
            self.send("input_audio_buffer.speech_started", item_id=item_id, audio_start_ms=self._ms)
            if cancel and self._response:
                self._response.cancel()
            return item_id

    def speech_stopped(self):
        """End the caller's turn, starting it first if need be. Returns its item's id."""
        with self.changing():
            if not self._speech:
                self.speech_started()
            item_id, self._speech = self._speech, None
            self.has_news = self._unanswered = True
            self.send("input_audio_buffer.speech_stopped", item_id=item_id, audio_end_ms=self._ms)
            self.send("input_audio_buffer.committed", item_id=item_id)
            content = [{"type": "input_audio"}]
            self.announce({"id": item_id, "type": "message", "role": "user", "content": content})
            return item_id

    def transcribe(self, item_id, text, final=True):
        which = {"item_id": item_id, "content_index": 0}
        if self.is_xai:
            status = "completed" if final else "in_progress"
            self.send(f"{TRANSCRIPTION}.completed", **which, transcript=text, status=status)
        elif final:
            usage = {"type": "duration", "seconds": 1.0}
            self.send(f"{TRANSCRIPTION}.completed", **which, transcript=text, usage=usage)
        else:
            self.send(f"{TRANSCRIPTION}.delta", **which, delta=text)

    # The model

    def response(self, request=None):
        """Begin a response: the provider's own, or the one that a response.create asked for."""
        with self.changing():
            self.has_news = self._unanswered = False
            self._unspoken = []
            self._response = Response(self, (request or {}).get("response", {}).get("metadata"))
            return self._response

    def answer(self, request=None):
        with self.changing():
            outputs, asked = self._unspoken, self._unanswered
            self._play(self.response(request), outputs, asked=asked)

    def _play(self, response, outputs, *, asked):
        """A whole response: speak the outputs that are waiting, and follow the next plan."""
        outputs = outputs if self.provider.speaks_outputs else []
        with response:
            if outputs:
                response.say(" ".join(map(_spoken, outputs)))
            if self.provider.plans and (asked or not outputs):
                self.provider.plans.popleft()(response)
            elif not outputs:
                response.say("I see.")

    def accept_settings(self):
        self._ready = True
        # xAI's answer is no mirror of what it was sent.
        self.send("session.updated", session={"tools": []} if self.is_xai else self.session)

    # Waiting for the product

    def expect(self, kind):
        """Wait for the next event of this type that the test has not yet been given."""
        index = self._expected[kind] = self._expected.get(kind, -1) + 1
        return self.provider.wait_for(lambda: self.all(kind)[index:], kind)[0]

    def output(self, tool_call_id):
        self.provider.wait_for(lambda: tool_call_id in self.outputs, "an output")
        return self.outputs[tool_call_id]

    def wait_until_said(self, words):
        self.provider.wait_for(lambda: any(words in text for text in self.said), repr(words))

    def wait_until_closed(self):
        self.provider.wait_for(lambda: self.closed, "the product to close the connection")

    def all(self, kind):
        return [event for event in self.received if event["type"] == kind]

    @property
    def audio(self):
        """All that it heard. A copy, because a bytearray cannot grow while numpy reads it."""
        return bytes(self._heard)

    @property
    def requests(self):
        return self.all("response.create")

    @property
    def messages(self):
        """The role and text of each message that the product added."""
        found = [item for item in self.items if item["type"] == "message"]
        return [(item["role"], item["content"][0]["text"]) for item in found]

    @contextmanager
    def changing(self):
        """Nothing from the product is handled within this block."""
        with self.provider.changed:
            yield
            self.provider.changed.notify_all()

    # What the product sends

    def serve(self):
        self.send("session.created", session={"type": "realtime"})
        if self.is_xai:
            self.send("conversation.created", conversation={"id": new_id("conv")})
            self.send("ping", timestamp=0)
        with suppress(ConnectionClosed):
            for message in self.websocket:
                with self.changing():
                    try:
                        self._receive(message)
                    except Exception:
                        self.provider.breach("fault_of_the_fake", traceback.format_exc())
        with self.changing():
            self.closed = True

    def _receive(self, message):
        if not isinstance(message, str):
            return self._refuse("invalid_event", "Events travel in text frames.")
        event = json.loads(message)
        if fault := client_fault(self.provider.dialect, event):
            return self._refuse("invalid_event", fault)
        if not self._ready and event["type"] != "session.update":
            return self.provider.breach("sent_before_ready", event["type"])
        if event["type"] == "input_audio_buffer.append":
            return self._hear(b64decode(event["audio"], validate=True))
        self.received.append(event | {"at": clock.now()})
        return {
            "session.update": self._configure,
            "conversation.item.create": self._add,
            "conversation.item.truncate": self._truncate,
            "response.create": self._request,
            "response.cancel": self._cancel,
        }[event["type"]](event)

    def _configure(self, event):
        if self._ready:  # what an update leaves out is kept
            self.session = _merged(self.session, event["session"])
            return self.accept_settings()
        self.session = session = event["session"]
        if self.provider.settings_error:
            return self.error(*self.provider.settings_error)
        carries_call = session["audio"]["input"].get(
            "transcription" if self.is_xai else "turn_detection"
        )
        if carries_call:
            self.provider.connections.append(self)
        if self.provider.accepts_settings or not carries_call:
            self.accept_settings()
        return None

    def _hear(self, audio):
        self._heard += audio
        if not self.provider.hears:
            return
        if is_loud(audio):
            self._last_sound_ms = self._ms
            if not self._speech:
                self.speech_started()
        elif self._speech and self._ms - self._last_sound_ms >= END_OF_TURN_MS:
            self.caller_says(self.provider.hears)

    def _add(self, event):
        match item := event["item"]:
            case {"type": "force_message"} if not self.session["turn_detection"]:
                return self._refuse("unproven", "force_message needs turn detection.")
            case {"type": "force_message", "content": [{"text": text}]}:
                return self._render(text, text)
            case {"call_id": call_id} if not self.is_xai and len(call_id) > 32:
                return self._refuse("string_above_max_length", "Invalid 'item.call_id': too long.")
            case {"type": "function_call", "call_id": call_id}:
                self.open_calls.add(call_id)
            case {"type": "function_call_output", "call_id": call_id, "output": output}:
                if call_id not in self.open_calls:
                    return self._refuse("invalid_tool_call_id", f"{call_id} awaits no output.")
                self.open_calls.remove(call_id)
                self.outputs[call_id] = json.loads(output)
                self._unspoken.append(self.outputs[call_id])
            case {"role": "user"}:
                self._unanswered = True
            case {"role": "assistant"} if not self._response:  # a replay: these were spoken of
                self._unspoken, self._unanswered = [], False
        self.has_news = True
        self.items.append(item)
        return self.announce({"id": new_id("item")} | item)

    def _truncate(self, event):
        sent_ms = self.audio_ms.get(event["item_id"], 0)
        if not sent_ms or event["audio_end_ms"] > sent_ms:
            return self._refuse("invalid_value", f"Cannot truncate: already shorter, {sent_ms}ms.")
        self.audio_ms[event["item_id"]] = event["audio_end_ms"]
        fields = {key: event[key] for key in ("item_id", "content_index", "audio_end_ms")}
        return self.send("conversation.item.truncated", **fields)

    def _request(self, event):
        options = event.get("response", {})
        if options.get("conversation") == "none":
            text = options["instructions"].rpartition("\n")[2]
            misreadings = self.provider.misreadings
            return self._render(text, misreadings.popleft() if misreadings else text)
        if self._response and self._response.active:
            message = "Conversation already has an active response in progress."
            return self._refuse("conversation_already_has_active_response", message)
        for code, breached in {
            "output_inside_request": "input" in options,
            "request_before_all_outputs": self.open_calls and not self._unanswered,
            "request_over_caller": self._speech,
            "request_with_nothing_to_answer": not self.has_news,
        }.items():
            if breached:
                self.provider.breach(code)
        return self.answer(event) if self.provider.answers_requests else None

    def _cancel(self, event):
        if "response_id" not in event:
            self.provider.breach("cancel_without_response_id")
        elif self._response and self._response.active and self._response.id == event["response_id"]:
            self._response.cancel("client_cancelled")
        else:  # no breach, as the cancel may have crossed the response's end
            self.error("response_cancel_not_active", "Cancellation failed: no active response.")

    def _render(self, text, said):
        if self in self.provider.connections:
            self.provider.breach("fixed_line_on_a_call", text)
        self.provider.clips.append(text)
        with Response(self) as response:
            response.say(said, self.provider.clip_seconds)

    def _refuse(self, code, message):
        self.provider.breach(code, message)
        self.error(code, message)

    @property
    def _ms(self):
        return 1000 * len(self._heard) // BYTES_PER_SECOND


def _spoken(output):
    found = (output[key] for key in ("read_back", "summary", "message") if key in output)
    return next(found, json.dumps(output))


def _merged(old, new):
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
