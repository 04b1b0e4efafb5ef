"""Twilio Media Streams: JSON frames, with the audio as 8 kHz mu-law in base64."""

from typing import Any

import orjson
import pybase64

from voiceapp.conversation import commands, events
from voiceapp.runtime.sockets import Frame
from voiceapp.transports import mulaw
from voiceapp.transports.base import BadFrame, Transport

MAX_FRAME_CHARS = 24_000  # Two seconds of audio; Twilio sends 20 ms.


class TwilioTransport(Transport):
    def __init__(self) -> None:
        self._stream_id: str | None = None
        self._decode = mulaw.Decoder()
        self._encode = mulaw.Encoder()
        self._waiting_marks: set[str] = set()

    def decode(self, frame: Frame) -> bytes | events.Event | None:
        match _message(frame):
            case {"event": "start", "streamSid": str(stream_id), "start": dict(start)}:
                return self._start(stream_id, start)
            case {"event": "media", "media": {"payload": str(payload)}} if self._stream_id:
                try:
                    return self._decode(pybase64.b64decode(payload, validate=True)) or None
                except ValueError:
                    raise BadFrame("A media payload must be base64.") from None
            case {"event": "mark", "mark": {"name": str(name)}} if name in self._waiting_marks:
                self._waiting_marks.remove(name)
                return events.MarkPlayed(name)
            case {"event": "dtmf", "dtmf": {"digit": str(key)}} if key in [*"0123456789*#"]:
                return events.KeyPressed(key)
            case {"event": "stop"}:
                return events.CallerLeft()
        return None

    def encode(self, command: commands.TransportCommand) -> Frame | None:
        match command:
            case commands.Play(audio):
                payload = pybase64.b64encode_as_string(self._encode(audio))
                return self._frame("media", media={"payload": payload}) if payload else None
            case commands.SendMark(name):
                self._waiting_marks.add(name)
                return self._frame("mark", mark={"name": name})
            case commands.ClearPlayback():
                # Twilio now echoes every waiting mark, exactly as if its audio had been heard.
                self._waiting_marks.clear()
                self._encode = mulaw.Encoder()
                return self._frame("clear")
        return None

    def _start(self, stream_id: str, start: dict[str, Any]) -> events.TokenPresented:
        if self._stream_id is not None:
            raise BadFrame("A stream starts once.")
        self._stream_id = stream_id
        match start:
            case {"customParameters": {"token": str(token)}}:
                return events.TokenPresented(token)
        return events.TokenPresented("")

    def _frame(self, event: str, **body: dict[str, str]) -> str:
        return orjson.dumps({"event": event, "streamSid": self._stream_id, **body}).decode()


def _message(frame: Frame) -> Any:
    if len(frame) > MAX_FRAME_CHARS:
        raise BadFrame(f"A frame holds at most {MAX_FRAME_CHARS} characters.")
    try:
        return orjson.loads(frame)
    except orjson.JSONDecodeError:
        raise BadFrame("A frame must be JSON.") from None
