"""Which mind a call gets."""

from tools import embedding
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.thinking.base import Mind
from voiceapp.providers.builtin.thinking.rules import RuleMind
from voiceapp.providers.builtin.thinking.understanding import Understanding


def mind_for(setup: Setup) -> Mind:
    return RuleMind(setup)


def prepare(setup: Setup) -> None:
    """Fetch the embedder and learn the tools' examples, in the language of the setup."""
    embedding.prepare(setup.language)
    Understanding(setup.tools, setup.language)
