"""What fills the caller's wait: holding phrases, and a soft sound between them."""

from collections.abc import Callable
from math import inf

from voiceapp.conversation.batch import Batch
from voiceapp.conversation.commands import Command
from voiceapp.conversation.output import AudioOutput
from voiceapp.conversation.transcript import Transcript

HOLD_SOUND_AFTER_S = 1.8


class Waiting:
    def __init__(
        self,
        output: AudioOutput,
        transcript: Transcript,
        order: Callable[[Command], None],
        due: Callable[[float], bool],
    ) -> None:
        self._output, self._transcript, self._order, self._due = output, transcript, order, due
        self._since = inf
        self._unsaid = ""  # a phrase whose time came before its clip

    def end(self) -> None:
        self._since, self._unsaid = inf, ""

    def offer_phrase(
        self, batch: Batch, caller_at: float, now: float, *, may_lead_in: bool
    ) -> None:
        output = self._output
        batch.quiet_since = max(batch.quiet_since, caller_at)
        if self._due(batch.phrase_at(output.script, output.playback, may_lead_in=may_lead_in)):
            text = batch.take_phrase(output.script, now)
            if output.play_clip(text, now):
                self._order(self._transcript.caption("line", text))
            else:  # the sound stands in until there is a clip
                output.hold(now)
                self._unsaid = text
        if output.clips.get(self._unsaid) == b"":  # it cannot be rendered
            self._order(self._transcript.caption("line", self._unsaid))
            self._unsaid = ""

    def break_silence(self, caller_at: float, now: float) -> None:
        self._since = min(self._since, now)
        silent_since = max(self._output.playback.silent_at, caller_at, self._since)
        if self._due(silent_since + HOLD_SOUND_AFTER_S):
            self._output.hold(now)
