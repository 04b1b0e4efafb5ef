"""Getting agents ready before anyone calls: their models, clips and services."""

import asyncio
import logging

from tools.language import embedding
from tools.language.model_files import ModelMissing
from voiceapp.calls.agents.profile import AgentProfile, profile_for
from voiceapp.calls.models import Agent
from voiceapp.providers.base import ProviderError

logger = logging.getLogger(__name__)


def profiles(agent: Agent) -> list[AgentProfile]:
    return [profile_for(agent, name, code) for name in agent.providers for code in agent.languages]


def fetch_models(profile: AgentProfile) -> str:
    """Download and load what the provider needs. Returns what is still wrong, if anything."""
    try:
        profile.provider.prepare(profile.setup)
        if profile.toolbox.named_for("documents"):
            embedding.prepare(profile.setup.language)
    except (ModelMissing, ProviderError) as error:
        return str(error)
    return profile.provider.problem(profile.setup)


def render_clips(profile: AgentProfile) -> None:
    asyncio.run(profile.render_phrases(lambda *_: None))


def check_services(profile: AgentProfile) -> None:
    if problem := asyncio.run(profile.provider.check_services(profile.setup)):
        logger.warning("%s", problem)


def prepare(profile: AgentProfile) -> None:
    if problem := fetch_models(profile):
        logger.warning("%s", problem)
    else:
        render_clips(profile)
        check_services(profile)
