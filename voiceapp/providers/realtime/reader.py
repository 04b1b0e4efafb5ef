"""From the provider's events to ours. It does no I/O, and skips whatever it does not know."""

from collections.abc import Callable, Iterable, Iterator

import orjson
from pybase64 import b64decode

from tools.results import Json
from voiceapp.conversation import events
from voiceapp.conversation.events import Event
from voiceapp.providers.realtime.dialect import Dialect
from voiceapp.providers.realtime.faults import Fault
from voiceapp.providers.realtime.ledger import Ledger

_HEARD = "conversation.item.input_audio_transcription"


class Reader:
    def __init__(self, dialect: Dialect, ledger: Ledger) -> None:
        self.ready = False
        self._dialect = dialect
        self._ledger = ledger
        self._reported_calls: set[str] = set()
        self._searches = dialect.searches()
        self._response_id = ""  # the latest
        self._interrupted = False  # the caller has spoken since it began
        self._unprompted = False  # it followed no turn or request, and has no output yet
        self._echoes_tags = False
        self._speech_id: str | None = None  # the turn that the caller is speaking
        self._turn_id = ""  # their latest to end
        self._turn_ended = False  # so the next response is the provider's own
        self._stop_is_due = False  # for a turn that its response has ended
        self._texts: dict[str, str] = {}  # unfinished transcripts, by item
        self._mcp_names: dict[str, str] = {}
        self._searching: list[str] = []

    def read(self, event: Json) -> Iterable[Event]:
        """It raises `Fault` when the connection is of no more use."""
        handler = HANDLERS.get(event["type"])
        return handler(self, event) if handler else ()

    def _configured(self, event: Json) -> Iterator[Event]:
        if not self.ready:
            self.ready = True
            yield events.ProviderReady()

    def _error(self, event: Json) -> Iterator[Event]:
        error = event.get("error") or event
        details = error if isinstance(error, dict) else {"message": error}
        if fault := Fault.of_error(details, ready=self.ready):
            if not (self.ready and fault.survivable):
                raise fault
            yield events.TroubleNoted(self._dialect.explain(fault))

    def _item_echoed(self, event: Json) -> Iterable[Event]:
        self._ledger.item_echoed(event["item"])
        return ()

    # The caller

    def _speech_started(self, event: Json) -> Iterator[Event]:
        self._speech_id, self._interrupted = _text(event, "item_id"), True
        yield events.SpeechStarted()

    def _speech_stopped(self, event: Json) -> Iterator[Event]:
        """The provider reports this twice: when the speech stops, and when it is committed."""
        item_id = _text(event, "item_id") or self._speech_id or self._turn_id
        is_late, self._stop_is_due = self._stop_is_due and self._speech_id is None, False
        if item_id == self._turn_id and self._speech_id not in ("", item_id):
            return
        if self._speech_id is None and not is_late:
            yield events.SpeechStarted()  # xAI may not say that a turn began while it was replying
        yield self._end_turn(item_id)
        self._turn_ended = not (is_late or self._unprompted)
        if self._unprompted:  # the turn was told after its own response, which it must not stop
            self._unprompted = self._interrupted = False
            yield events.ResponseStarted(self._response_id, self._ledger.all_received)

    def _end_turn(self, item_id: str) -> Event:
        self._speech_id, self._turn_id = None, item_id
        return events.SpeechStopped(item_id, self._dialect.silence_s)

    def _heard_more(self, event: Json) -> Iterator[Event]:
        yield events.CallerTranscribed(_text(event, "item_id"), self._extend(event), final=False)

    def _heard(self, event: Json) -> Iterator[Event]:
        item_id = _text(event, "item_id")
        self._texts.pop(item_id, None)
        final = not event["type"].endswith("updated") and event.get("status") != "in_progress"
        yield events.CallerTranscribed(item_id, _text(event, "transcript").strip(), final)

    def _not_heard(self, event: Json) -> Iterator[Event]:
        yield from self._heard(event | {"transcript": ""})
        yield from self._error(event)

    def _extend(self, event: Json) -> str:
        item_id = _text(event, "item_id")
        text = self._texts[item_id] = self._texts.get(item_id, "") + _text(event, "delta")
        return text.strip()

    # Responses

    def _response_started(self, event: Json) -> Iterator[Event]:
        response = event["response"]
        is_tagged = bool(response.get("metadata"))
        self._echoes_tags |= is_tagged
        # Where our tag is not echoed, a response that follows our request and no turn is ours.
        seems_ours = self._ledger.awaits_response and not (self._echoes_tags or self._turn_ended)
        if is_ours := is_tagged or seems_ours:
            self._ledger.request_granted()
        self._unprompted = not (is_ours or self._turn_ended)
        if self._unprompted and self._speech_id is not None:
            # xAI may begin its answer before it says that the speech has stopped.
            self._unprompted, self._stop_is_due = False, True
            yield self._end_turn(self._speech_id)
        self._response_id, self._interrupted, self._turn_ended = _text(response, "id"), False, False
        yield events.ResponseStarted(self._response_id, self._ledger.all_received)

    def _audio(self, event: Json) -> Iterator[Event]:
        if self._searching:
            yield from self._searches_finished()
        yield events.AudioReceived(*self._source(event), b64decode(event["delta"]))

    def _said_more(self, event: Json) -> Iterator[Event]:
        yield events.AgentTranscribed(*self._source(event), self._extend(event), final=False)

    def _said(self, event: Json) -> Iterator[Event]:
        pieces = self._texts.pop(_text(event, "item_id"), "")
        text = _text(event, "transcript") or pieces
        yield events.AgentTranscribed(*self._source(event), text.strip())

    def _source(self, event: Json) -> tuple[str, str]:
        self._unprompted = False
        return _text(event, "response_id") or self._response_id, _text(event, "item_id")

    def _response_finished(self, event: Json) -> Iterator[Event]:
        response = event["response"]
        status, self._unprompted = _text(response, "status") or "completed", False
        for item in response.get("output") or ():
            yield from self._item_finished({"item": {"status": status} | item})
        yield self._dialect.usage(event.get("usage") or response.get("usage") or {})
        match response.get("status_details"):
            case {"error": dict()} as failure:
                yield from self._error(failure)
            case details if status == "failed":  # xAI's details are text
                yield from self._error({"error": f"A response failed: {details or 'no cause'}"})
        response_id = _text(response, "id") or self._response_id
        yield events.ResponseFinished(response_id, status == "completed")

    # Tools

    def _arguments_finished(self, event: Json) -> Iterator[Event]:
        # This event also comes for a call that was cut off. In doubt, the item's status decides.
        if _text(event, "name") and not self._interrupted and _is_json(_text(event, "arguments")):
            yield from self._call(event)

    def _item_closed(self, event: Json) -> Iterator[Event]:
        yield from self._item_finished(event)
        yield from self._mcp_error(event["item"])

    def _item_finished(self, event: Json) -> Iterator[Event]:
        item = event["item"]
        if item.get("type") == "function_call" and item.get("status", "completed") == "completed":
            yield from self._call(item)

    def _call(self, call: Json) -> Iterator[Event]:
        call_id, name = _text(call, "call_id"), _text(call, "name")
        arguments = _text(call, "arguments") or "{}"
        if call_id in self._reported_calls or call_id in self._ledger.replayed_calls.values():
            return
        self._reported_calls.add(call_id)
        if name in self._searches:
            self._searching.append(call_id)
            yield events.HostedToolStarted(call_id, name, arguments)
        else:
            yield from self._searches_finished()
            yield events.ToolRequested(call_id, name, arguments)

    def _searches_finished(self) -> Iterator[Event]:
        """No event ends one of xAI's searches: the sign is that the model goes on."""
        finished, self._searching = self._searching, []
        return map(events.HostedToolFinished, finished)

    def _item_started(self, event: Json) -> Iterable[Event]:
        self._unprompted = False
        match event["item"]:
            case {"type": "mcp_call", "id": item_id, "name": str(name)}:
                self._mcp_names[item_id] = name
        return ()

    def _mcp_started(self, event: Json) -> Iterator[Event]:
        item_id = _text(event, "item_id")
        name = self._mcp_names.pop(item_id, None) or _text(event, "name") or "mcp"
        yield events.HostedToolStarted(item_id, name, _text(event, "arguments") or "{}")

    def _mcp_finished(self, event: Json) -> Iterator[Event]:
        ok = event["type"].endswith("completed")
        yield events.HostedToolFinished(_text(event, "item_id"), ok, self._dialect.silent_after_mcp)
        yield from self._mcp_error(event)

    def _mcp_error(self, source: Json) -> Iterator[Event]:
        """xAI gives it in the event that ends the call, and OpenAI in the call's item."""
        match source:
            case {"error": {"message": cause}}:
                fault = Fault("other", f"An MCP tool failed: {cause}")
                yield events.TroubleNoted(self._dialect.explain(fault))

    def _mcp_unlisted(self, event: Json) -> Iterator[Event]:
        yield events.TroubleNoted(
            f"{self._dialect.label} could not list the tools of an MCP server. "
            "Check its secret, and that its address is public."
        )


def _text(source: Json, key: str) -> str:
    """A field that is text, if it is there at all."""
    text = source.get(key) or ""
    if not isinstance(text, str):
        raise TypeError(key)
    return text


def _is_json(text: str) -> bool:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    return True


HANDLERS: dict[str, Callable[[Reader, Json], Iterable[Event]]] = {
    "session.updated": Reader._configured,
    "error": Reader._error,
    "conversation.item.added": Reader._item_echoed,
    "conversation.item.created": Reader._item_echoed,
    "input_audio_buffer.speech_started": Reader._speech_started,
    "input_audio_buffer.speech_stopped": Reader._speech_stopped,
    "input_audio_buffer.committed": Reader._speech_stopped,
    f"{_HEARD}.delta": Reader._heard_more,
    f"{_HEARD}.updated": Reader._heard,
    f"{_HEARD}.completed": Reader._heard,
    f"{_HEARD}.failed": Reader._not_heard,
    "response.created": Reader._response_started,
    "response.output_audio.delta": Reader._audio,
    "response.audio.delta": Reader._audio,
    "response.output_audio_transcript.delta": Reader._said_more,
    "response.audio_transcript.delta": Reader._said_more,
    "response.output_audio_transcript.done": Reader._said,
    "response.audio_transcript.done": Reader._said,
    "response.done": Reader._response_finished,
    "response.function_call_arguments.done": Reader._arguments_finished,
    "response.output_item.added": Reader._item_started,
    "response.output_item.done": Reader._item_closed,
    "response.mcp_call_arguments.done": Reader._mcp_started,
    "response.mcp_call.completed": Reader._mcp_finished,
    "response.mcp_call.failed": Reader._mcp_finished,
    "mcp_list_tools.failed": Reader._mcp_unlisted,
}
