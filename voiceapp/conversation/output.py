"""Queues answers, fixed phrases and the hold sound, so that none overlaps another.

An operator's live voice goes straight to the transport, while the agent is suspended.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from voiceapp.conversation.audio import seconds
from voiceapp.conversation.commands import ClearPlayback, Command, Play, RenderClip, SendMark, Sound
from voiceapp.conversation.playback import Playback
from voiceapp.conversation.script import Script
from voiceapp.conversation.stopwatch import Stopwatch

# A phrase whose clip takes longer than this to render is left to its caption.
CLIP_WAIT_S = 6.0


@dataclass(frozen=True, slots=True)
class _Waiting:
    text: str
    ready_by: float


class AudioOutput:
    def __init__(self, script: Script, now: float, order: Callable[[Command], None]) -> None:
        self.script, self.clips = script, dict(script.clips)
        self.playback = Playback(now)
        self.stopwatch = Stopwatch()
        self.phrases: deque[_Waiting] = deque()  # waiting for their clips, or for their turn
        self._order = order

    def play(self, audio: bytes, sound: Sound, now: float, item_id: str = "") -> None:
        starts_at = self.playback.add(seconds(audio), now, speech=sound != "hold", item_id=item_id)
        self._order(Play(audio, sound))
        ends_at = self.playback.silent_at
        if wait := self.stopwatch.sound(starts_at, ends_at, answer=sound == "answer"):
            self._order(wait)

    def mark(self) -> None:
        self._order(SendMark(self.playback.mark()))

    def hold(self, now: float) -> None:
        self.play(self.script.hold_sound, "hold", now)

    def play_clip(self, text: str, now: float) -> bool:
        """Say a phrase at once, if its clip exists."""
        audio = self._clip(text)
        if audio:
            self.play(audio, "phrase", now)
            self.mark()
        return bool(audio)

    def queue(self, text: str, now: float, *, keep: bool) -> None:
        self._clip(text, keep=keep)
        self.phrases.append(_Waiting(text, now + CLIP_WAIT_S))

    def play_phrases(self, now: float, due: Callable[[float], bool]) -> None:
        while self.phrases:
            phrase = self.phrases[0]
            if phrase.text in self.clips:
                self.play_clip(phrase.text, now)
            elif not due(phrase.ready_by):
                return
            self.phrases.popleft()

    def is_done(self, at: float) -> bool:
        """Whether all that we have to say will have been heard by then."""
        return not self.phrases and self.playback.speech_ends_at <= at

    def stop(self, now: float) -> None:
        if now < max(self.playback.silent_at, self.playback.drained_at):
            self._order(ClearPlayback())
        self.playback.clear(now)
        self.phrases.clear()

    def _clip(self, text: str, *, keep: bool = True) -> bytes | None:
        if text not in self.clips:
            self._order(RenderClip(text, keep))
        return self.clips.get(text)
