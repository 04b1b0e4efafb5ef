"""xAI's Grok voice API."""

import time

from tools.results import Json
from tools.validators import XAI_SEARCHES
from voiceapp.conversation.events import UsageReported
from voiceapp.providers.base import Setup
from voiceapp.providers.realtime.client import RealtimeProvider
from voiceapp.providers.realtime.dialect import PCM, Dialect, count
from voiceapp.providers.terms import ranked

MAX_KEY_TERMS = 100
MAX_KEY_TERM_CHARS = 50


class Xai(Dialect):
    label = "xAI Grok"
    prefix = "XAI"
    host = "api.x.ai"
    voices = ("eve", "ara", "leo", "rex", "sal")
    hosted_kinds = frozenset({*XAI_SEARCHES, "mcp"})
    reads_verbatim = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._began = time.monotonic()
        self._billed_s = 0.0
        self._unbilled_items = 0

    def session(self) -> Json:
        hearing = {"transcription": self._transcription()} if self.setup.turn_detection else {}
        return {
            "instructions": self.setup.instructions,
            "voice": self.voice,
            "reasoning": {"effort": "none"},  # thinking first delays every answer
            # Even where nobody will speak: `force_message` is known to work only with it on.
            "turn_detection": self.turn_detection() or {"type": "server_vad"},
            "audio": {"input": {"format": PCM, **hearing}, "output": {"format": PCM}},
            "tools": self.tools(),
        }

    def new_terms(self) -> Json:
        return {"audio": self.session()["audio"]}

    def _transcription(self) -> Json:
        # One term too many or too long would have all the settings rejected.
        terms = [term for term in ranked(self.setup) if len(term) <= MAX_KEY_TERM_CHARS]
        hints = {"keyterms": terms[:MAX_KEY_TERMS]} if terms else {}
        return {"model": "grok-transcribe", "language_hint": self.setup.language, **hints}

    def read_aloud(self, text: str) -> Json:
        content = [{"type": "output_text", "text": text}]
        item = {"type": "force_message", "role": "assistant", "content": content}
        return {"type": "conversation.item.create", "item": item}

    def searches(self) -> frozenset[str]:
        switched_on = (XAI_SEARCHES.get(tool["type"], ()) for tool in self.setup.hosted_tools)
        return frozenset().union(*switched_on)

    def problem(self) -> str:
        if taken := self.searches() & {tool.name for tool in self.setup.tools}:
            return f"{self.label} keeps the name {min(taken)} for its own search. Rename that tool."
        return super().problem()

    def item_sent(self, item: Json) -> None:
        self._unbilled_items += item["type"] != "function_call_output"

    def usage(self, reported: Json) -> UsageReported:
        connected_s = time.monotonic() - self._began
        # The whole connection is billed, silence included. xAI's own count is a running total.
        total_s = max(connected_s, reported.get("billable_audio_seconds") or 0, self._billed_s)
        prices = self.setting("PRICES")
        cost = (total_s - self._billed_s) / 60 * prices["minute"]
        cost += self._unbilled_items * prices["item"]
        self._billed_s, self._unbilled_items = total_s, 0
        return UsageReported(
            count(reported, "input_tokens"), count(reported, "output_tokens"), cost
        )


class XaiProvider(RealtimeProvider):
    dialect_class = Xai
    label = Xai.label
