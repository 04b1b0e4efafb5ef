"""The tools that the caller is waiting for, and when the next holding phrase is due."""

from dataclasses import dataclass, field

from voiceapp.conversation.playback import Playback
from voiceapp.conversation.script import Holding, Script

FIRST_PHRASE_AFTER_S = 0.7
NEXT_PHRASE_AFTER_S = 3.5  # from the end of one, so that they start under 6 s apart


@dataclass(slots=True)
class Batch:
    quiet_since: float = 0.0  # leaving aside what we play
    running: dict[str, str] = field(default_factory=dict)  # the names of ours, by id
    hosted: dict[str, float] = field(default_factory=dict)  # deadlines of the provider's, by id
    lead_in: bool = False  # the model said something as it called them
    phrases: int = 0

    def __bool__(self) -> bool:
        return bool(self.running or self.hosted)

    def phrase_at(self, script: Script, playback: Playback, *, may_lead_in: bool) -> float:
        if self.phrases or self.lead_in:
            since = max(playback.speech_ends_at, self.quiet_since)
            return max(since + NEXT_PHRASE_AFTER_S, playback.silent_at)
        if self._holding(script).slow and not may_lead_in:
            return playback.silent_at
        return max(playback.silent_at, self.quiet_since) + FIRST_PHRASE_AFTER_S

    def take_phrase(self, script: Script, now: float) -> str:
        text = self._holding(script).phrase(self.phrases + self.lead_in)
        self.phrases, self.quiet_since = self.phrases + 1, now
        return text

    def _holding(self, script: Script) -> Holding:
        each = filter(None, map(script.holding_by_tool.get, self.running.values()))
        return max(each, key=lambda holding: holding.slow, default=script.holding)
