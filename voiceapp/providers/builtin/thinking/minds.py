"""Which mind a call gets."""

from django.conf import settings

from tools.language import embedding
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.thinking.base import Mind
from voiceapp.providers.builtin.thinking.chat import ChatMind
from voiceapp.providers.builtin.thinking.rules import RuleMind
from voiceapp.providers.builtin.thinking.understanding import Understanding


def mind_for(setup: Setup) -> Mind:
    return ChatMind(setup) if settings.LLM_URL else RuleMind(setup)


def problem(setup: Setup) -> str:
    """Why there can be no mind, or "". It loads nothing."""
    return embedding.problem(setup.language)


def prepare(setup: Setup) -> None:
    """Fetch the embedder and learn the tools' examples, in the language of the setup."""
    embedding.prepare(setup.language)
    Understanding(setup.tools, setup.language)
