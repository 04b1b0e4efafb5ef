"""Which policy a call gets: the rules, or a language model."""

from django.conf import settings

from tools.language import embedding
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.dialogue.base import Policy
from voiceapp.providers.builtin.dialogue.rule_policy import RulePolicy
from voiceapp.providers.builtin.llm.chat_policy import ChatPolicy
from voiceapp.providers.builtin.understanding.intents import Understanding


def policy_for(setup: Setup) -> Policy:
    return ChatPolicy(setup) if settings.LLM_URL else RulePolicy(setup)


def problem(setup: Setup) -> str:
    """Why there can be no policy, or "". It loads nothing."""
    return embedding.problem(setup.language)


def prepare(setup: Setup) -> None:
    """Fetch the embedder and learn the tools' examples, in the language of the setup."""
    embedding.prepare(setup.language)
    Understanding(setup.tools, setup.language)
