"""Getting agents ready before anyone calls: their models and their clips."""

import asyncio
import logging

from tools.language import embedding
from tools.language.model_files import ModelMissing
from voiceapp.calls.agents.profile import Casting, cast
from voiceapp.calls.models import Agent
from voiceapp.providers.base import ProviderError

logger = logging.getLogger(__name__)


def castings(agent: Agent) -> list[Casting]:
    return [cast(agent, name, code) for name in agent.providers for code in agent.languages]


def fetch_models(casting: Casting) -> str:
    """Download and load what the provider needs. Returns what is still wrong, if anything."""
    try:
        casting.provider.prepare(casting.setup)
        if any(each.config.kind == "file_search" for each in casting.toolbox.tools.values()):
            embedding.prepare(casting.setup.language)
    except (ModelMissing, ProviderError) as error:
        return str(error)
    return casting.provider.problem(casting.setup)


def render_clips(casting: Casting) -> None:
    asyncio.run(casting.clips.render_all(casting.urgent_lines))


def prepare(casting: Casting) -> None:
    if problem := fetch_models(casting):
        logger.warning("%s", problem)
    else:
        render_clips(casting)
