"""Who else hears a call: staff who listen in and, if the caller agreed, the recording."""

import time

from voiceapp.calls.live import control
from voiceapp.calls.record.audio import Recording
from voiceapp.runtime.publishing import publish


class Listeners:
    def __init__(self, call_id: control.CallId) -> None:
        self.recording: Recording | None = None
        self._group = control.audio_group(call_id)
        self._leases: dict[str, float] = {}

    def listen(self, listener: str, *, on: bool) -> None:
        self._leases[listener] = time.monotonic() + control.LISTENING_LEASE_S if on else 0

    def add(self, source: str, audio: bytes) -> None:
        if self.recording:
            self.recording.add(audio, from_caller=source == "caller")
        if self._leases:
            self._publish({"type": "call.audio", "source": source, "audio": audio})

    def clear(self) -> None:
        if self.recording:
            self.recording.clear()
        self._publish({"type": "call.cleared"})

    def _publish(self, message: dict[str, str | bytes]) -> None:
        now = time.monotonic()
        self._leases = {who: until for who, until in self._leases.items() if until > now}
        if self._leases:
            publish(self._group, message)
