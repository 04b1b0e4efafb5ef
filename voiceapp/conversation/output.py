"""Queues answers, fixed phrases and the hold sound, so that none overlaps another.

An operator's live voice goes straight to the transport, while the agent is suspended.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from voiceapp.conversation.audio import seconds
from voiceapp.conversation.commands import ClearPlayback, Command, Play, RenderClip, SendMark, Sound
from voiceapp.conversation.history import Message
from voiceapp.conversation.playback import TRAILING_SILENCE_S, Playback, Spoken
from voiceapp.conversation.script import Script
from voiceapp.conversation.stopwatch import Stopwatch

# A phrase whose clip takes longer than this to render is left to its caption.
CLIP_WAIT_S = 6.0


@dataclass(frozen=True, slots=True)
class _Waiting:
    text: str
    ready_by: float
    message: Message | None  # its place in the history, if it has one
    spare_s: float


@dataclass(frozen=True, slots=True)
class _Sent:
    play: Play
    item_id: str
    item: Spoken | None


class AudioOutput:
    def __init__(self, script: Script, now: float, order: Callable[[Command], None]) -> None:
        self.script, self.clips = script, dict(script.clips)
        self.playback = Playback(now)
        self.stopwatch = Stopwatch()
        self.phrases: deque[_Waiting] = deque()  # waiting for their clips, or for their turn
        self._order = order
        self._last: _Waiting | None = None  # the last phrase of the history that was played
        # Speech, and the names of the marks in it, that the client has not said it has played.
        self._unconfirmed: list[_Sent | str] = []

    def play(self, audio: bytes, sound: Sound, now: float, item_id: str = "") -> None:
        starts_at = self._send(Play(audio, sound), now, item_id)
        self.time(starts_at, self.playback.silent_at, answer=sound == "answer")

    def time(self, starts_at: float, ends_at: float, *, answer: bool) -> None:
        if wait := self.stopwatch.sound(starts_at, ends_at, answer=answer):
            self._order(wait)

    def mark(self) -> None:
        self._unconfirmed.append(name := self.playback.mark())
        self._order(SendMark(name))

    def acknowledge(self, name: str, now: float) -> None:
        self.playback.acknowledge(name, now)
        if name in self._unconfirmed:
            del self._unconfirmed[: self._unconfirmed.index(name) + 1]

    def play_again(self, now: float) -> None:
        """Start afresh on all speech that may not have been heard to its end."""
        unconfirmed, self._unconfirmed = self._unconfirmed, []
        self._order(ClearPlayback())
        self.playback.clear(now)
        for sent in unconfirmed:
            if isinstance(sent, str):
                self.mark()
                continue
            if sent.item:
                self.playback.items.setdefault(sent.item_id, Spoken(alignment=sent.item.alignment))
            self._send(sent.play, now, sent.item_id)

    def hold(self, now: float) -> None:
        self.play(self.script.hold_sound, "hold", now)

    def play_clip(self, text: str, now: float) -> bool:
        """Say a phrase at once, if its clip exists."""
        audio = self._clip(RenderClip(text))
        if audio:
            self.play(audio, "phrase", now)
            self.mark()
        return bool(audio)

    def queue(self, clip: RenderClip, now: float, message: Message | None, spare_s: float) -> None:
        self._clip(clip)
        self.phrases.append(_Waiting(clip.text, now + CLIP_WAIT_S, message, spare_s))

    def play_phrases(self, now: float, due: Callable[[float], bool]) -> Iterator[Message]:
        """Gives the history's message for each that it plays."""
        while self.phrases:
            phrase = self.phrases[0]
            if phrase.text in self.clips:
                if self.play_clip(phrase.text, now) and phrase.message:
                    phrase.message.interrupted, self._last = False, phrase
                    yield phrase.message
            elif not due(phrase.ready_by):
                return
            self.phrases.popleft()

    def is_done(self, at: float) -> bool:
        """Whether all that we have to say will have been heard by then."""
        return not self.phrases and self.playback.speech_ends_at <= at

    def stop(self, now: float) -> None:
        if now < max(self.playback.silent_at, self.playback.drained_at):
            self._order(ClearPlayback())
        last, self._last = self._last, None
        if last and last.message and not self.is_done(now + max(last.spare_s, TRAILING_SILENCE_S)):
            last.message.interrupted = True
        self.playback.clear(now)
        self.phrases.clear()
        self._unconfirmed.clear()

    def _send(self, play: Play, now: float, item_id: str) -> float:
        is_speech = play.sound != "hold"
        starts_at = self.playback.add(seconds(play.audio), now, speech=is_speech, item_id=item_id)
        if is_speech:
            self._unconfirmed.append(_Sent(play, item_id, self.playback.items.get(item_id)))
        self._order(play)
        return starts_at

    def _clip(self, clip: RenderClip) -> bytes | None:
        if clip.text not in self.clips:
            self._order(clip)
        return self.clips.get(clip.text)
