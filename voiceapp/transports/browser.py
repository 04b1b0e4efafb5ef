"""The caller API's socket: audio in binary frames, everything else as JSON. See docs/api.md."""

from dataclasses import asdict

import orjson

from voiceapp.conversation import commands, events
from voiceapp.conversation.audio import BYTES_PER_SECOND
from voiceapp.runtime.sockets import Frame
from voiceapp.transports.base import BadFrame, Transport

MAX_AUDIO_BYTES = 2 * BYTES_PER_SECOND
MAX_JSON_CHARS = 8000
MAX_TYPED_CHARS = 1000

_TYPES: dict[type, str] = {
    commands.AskToConfirm: "confirm",
    commands.Caption: "caption",
    commands.ClearPlayback: "clear",
    commands.HangUp: "end",
    commands.OfferToResume: "resume",
    commands.Pong: "pong",
    commands.SendMark: "mark",
    commands.ShowError: "error",
    commands.ShowState: "state",
}
_WITHOUT_FIELDS: dict[str, events.Event] = {
    "hang_up": events.CallerLeft(),
    "leaving_page": events.PageLeft(),
    "ping": events.Pinged(),
    "replay": events.CallerReturned(),
    "resumable": events.ResumingRequested(),
    "typing": events.CallerIsTyping(),
}
_KEYS = {*"0123456789*#", "backspace"}


class BrowserTransport(Transport):
    def decode(self, frame: Frame) -> bytes | events.Event:
        if isinstance(frame, str):
            return _event(frame)
        if len(frame) > MAX_AUDIO_BYTES:
            raise BadFrame(f"An audio frame holds at most {MAX_AUDIO_BYTES} bytes (two seconds).")
        if len(frame) % 2:
            raise BadFrame("An audio frame holds whole 16-bit samples: its length must be even.")
        return frame

    def encode(self, command: commands.TransportCommand) -> Frame:
        if isinstance(command, commands.Play):
            return command.audio
        fields = asdict(command)
        return orjson.dumps({"type": _TYPES[type(command)], **fields}).decode()


def _event(frame: str) -> events.Event:
    if len(frame) > MAX_JSON_CHARS:
        raise BadFrame(f"A text frame holds at most {MAX_JSON_CHARS} characters.")
    try:
        message = orjson.loads(frame)
    except orjson.JSONDecodeError:
        raise BadFrame("A text frame must be JSON.") from None
    match message:
        case {"type": "mark", "name": str(name)}:
            return events.MarkPlayed(name)
        case {"type": "text", "text": str(text)}:
            text = " ".join(text.replace("\0", " ").split())
            if not 0 < len(text) <= MAX_TYPED_CHARS:
                raise BadFrame(f"A typed message has 1 to {MAX_TYPED_CHARS} characters.")
            return events.CallerTyped(text)
        case {"type": "key", "key": str(key)} if key in _KEYS:
            return events.KeyPressed(key)
        case {"type": "confirm", "yes": bool(yes)}:
            return events.ButtonPressed(yes, str(message.get("text") or ""))
        case {"type": str(kind)} if kind in _WITHOUT_FIELDS:
            return _WITHOUT_FIELDS[kind]
    raise BadFrame(
        "Unknown message. The types are text (with text), key (with key), confirm (with yes), "
        f"mark (with name), {', '.join(_WITHOUT_FIELDS)}."
    )
