"""Which mind a call gets."""

from django.conf import settings

from tools.language import embedding
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.dialogue.base import Mind
from voiceapp.providers.builtin.dialogue.rule_policy import RuleMind
from voiceapp.providers.builtin.llm.chat_policy import ChatMind
from voiceapp.providers.builtin.understanding.intents import Understanding


def mind_for(setup: Setup) -> Mind:
    return ChatMind(setup) if settings.LLM_URL else RuleMind(setup)


def problem(setup: Setup) -> str:
    """Why there can be no mind, or "". It loads nothing."""
    return embedding.problem(setup.language)


def prepare(setup: Setup) -> None:
    """Fetch the embedder and learn the tools' examples, in the language of the setup."""
    embedding.prepare(setup.language)
    Understanding(setup.tools, setup.language)
