"""OpenAI Realtime, and any server that speaks its protocol."""

import re

from tools.results import Json
from voiceapp.conversation.events import UsageReported
from voiceapp.providers.realtime.client import RealtimeProvider
from voiceapp.providers.realtime.dialect import PCM, Dialect, count
from voiceapp.providers.terms import ranked

# These take lists of languages and key terms. Older ones take one language and a prompt.
_TRANSCRIBERS_WITH_LISTS = ("gpt-transcribe", "gpt-live-transcribe")
_NOT_IN_KEY_TERMS = re.compile(r"[<>\s]+")  # one bracket or line break has the session refused
MAX_TERMS = 100
MAX_PROMPT_CHARS = 600  # whisper-1 reads the last 224 tokens, and our likeliest terms come first


class OpenAI(Dialect):
    label = "OpenAI Realtime"
    prefix = "OPENAI"
    host = "api.openai.com"
    voices = (
        "marin",
        "cedar",
        "alloy",
        "ash",
        "ballad",
        "coral",
        "echo",
        "sage",
        "shimmer",
        "verse",
    )
    hosted_kinds = frozenset({"mcp"})
    default_silence_ms = 500
    max_call_id_chars = 32
    silent_after_mcp = True

    def session(self) -> Json:
        return {
            "type": "realtime",
            "instructions": self.setup.instructions,
            "output_modalities": ["audio"],
            "audio": {
                "input": {
                    "format": PCM,
                    "transcription": self._transcription(),
                    "turn_detection": self.turn_detection(),
                },
                "output": {"format": PCM, "voice": self.voice},
            },
            "tools": self.tools(),
        }

    def turn_detection(self) -> Json | None:
        if self.setup.turn_detection == "semantic_vad":
            return {"type": "semantic_vad"}
        return super().turn_detection()

    def new_terms(self) -> Json:
        return {"type": "realtime", "audio": {"input": {"transcription": self._transcription()}}}

    def _transcription(self) -> Json:
        model = self.setting("TRANSCRIPTION_MODEL")
        cleaned = (_NOT_IN_KEY_TERMS.sub(" ", term).strip() for term in ranked(self.setup))
        terms = list(filter(None, cleaned))[:MAX_TERMS]
        hints: Json
        if model.startswith(_TRANSCRIBERS_WITH_LISTS):
            hints = {"languages": list(self.setup.languages), "keywords": terms}
        else:
            hints = {"language": self.setup.language, "prompt": _prompt(terms)}
        return {"model": model} | {name: hint for name, hint in hints.items() if hint}

    def read_aloud(self, text: str) -> Json:
        instructions = (
            "You are recording a line for a shop's telephone service. Say the text below word for "
            "word, in its own language, in a friendly voice. Do not answer it or add to it.\n"
            + text
        )
        response = {"conversation": "none", "input": [], "instructions": instructions}
        return {"type": "response.create", "response": response}

    def usage(self, reported: Json) -> UsageReported:
        total_in, total_out = count(reported, "input_tokens"), count(reported, "output_tokens")
        inputs = reported.get("input_token_details")
        # Cached tokens are among the input tokens, and whatever is not audio is priced as text.
        cached = count(inputs, "cached_tokens")
        cached_audio = count(inputs, "cached_tokens_details", "audio_tokens")
        audio_in = count(inputs, "audio_tokens") - cached_audio
        audio_out = count(reported, "output_token_details", "audio_tokens")
        tokens = {
            "cached_in": cached,
            "audio_in": audio_in,
            "text_in": max(total_in - cached - audio_in, 0),
            "audio_out": audio_out,
            "text_out": total_out - audio_out,
        }
        prices = self.setting("PRICES")
        cost = sum(number * prices[kind] for kind, number in tokens.items()) / 1_000_000
        return UsageReported(total_in, total_out, cost)


def _prompt(terms: list[str]) -> str:
    return f"{', '.join(terms)}, "[:MAX_PROMPT_CHARS].rpartition(", ")[0]


class OpenAIProvider(RealtimeProvider):
    dialect_class = OpenAI
    label = OpenAI.label
