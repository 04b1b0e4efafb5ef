"""Whether each agent can take a call: its providers, their models, and its tools."""

import asyncio
from collections.abc import Iterator

from django.conf import settings

from tools.definitions import toolbox
from tools.fields import lost_key_problem
from tools.kinds.catalogue import kind_of
from tools.language import embedding, example_vectors
from tools.language.model_files import ModelDamaged, ModelMissing
from tools.models import ToolConfig
from voiceapp.calls.agents.profile import setup_for
from voiceapp.calls.models import Agent
from voiceapp.doctor.findings import Finding, fault, ok, warning
from voiceapp.doctor.live import try_provider
from voiceapp.providers.base import Provider, ProviderError, Setup
from voiceapp.providers.builtin import models
from voiceapp.providers.builtin.provider import BuiltinProvider
from voiceapp.providers.catalogue import provider_named


def agents(*, live: bool) -> Iterator[Finding]:
    all_agents = list(Agent.objects.all())
    if not all_agents:
        yield fault("There is no agent. Add one in the admin.")
        return
    for agent in all_agents:
        for name in agent.providers:
            yield from _agent_on(agent, name, live=live)
        yield from _tools(agent)
        yield from _embedder(agent)
    for path in example_vectors.damaged():
        yield fault(f"{path} is damaged: run `voiceapp fetch_models`.")
    for name, key in {"xai": settings.XAI_API_KEY, "openai": settings.OPENAI_API_KEY}.items():
        if key and not any(name in agent.providers for agent in all_agents):
            yield warning(
                f"{name.upper()}_API_KEY is set, but no agent speaks through it. "
                f"To switch, choose the provider in the admin, or set VOICEAPP_PROVIDER={name}."
            )
            if live:
                yield from _agent_on(all_agents[0], name, live=True)


def _agent_on(agent: Agent, name: str, *, live: bool) -> Iterator[Finding]:
    provider = provider_named(name)
    setups = [setup_for(agent, name, language)[0] for language in agent.languages]
    problems = (problem for setup in setups for problem in _problems(provider, setup))
    if found := dict.fromkeys(filter(None, problems)):
        yield from (fault(f"{agent}: {problem}") for problem in found)
        return
    if problem := asyncio.run(provider.check_services(setups[0])):
        yield fault(f"{agent}: {problem}")
        return
    yield ok(f"{agent}: {provider.label} has what it needs ({', '.join(agent.languages)}).")
    if live:
        yield from try_provider(provider, setups[0])


def _problems(provider: type[Provider], setup: Setup) -> list[str]:
    damage = list(models.damage(setup)) if provider is BuiltinProvider else []
    return damage or [provider.problem(setup) or _voice_problem(provider, setup)]


def _voice_problem(provider: type[Provider], setup: Setup) -> str:
    """`Provider.problem` does not cover the voice, so render a word where that is free."""
    try:
        if not provider.capabilities().paid:
            asyncio.run(provider.render(setup, "1"))
    except ProviderError as error:
        return str(error)
    return ""


def _tools(agent: Agent) -> Iterator[Finding]:
    for config in agent.tools.filter(enabled=True):
        if lost_key_problem(config.secret, config.hidden):
            continue  # reported with the other secrets
        if problem := toolbox.problem(config):
            yield fault(f"{agent} goes without its tool {config}: {problem}")
        elif notice := kind_of(config).notice():
            yield warning(f"{agent}, its tool {config}: {notice} See the tool's page in the admin.")


def _embedder(agent: Agent) -> Iterator[Finding]:
    searches = agent.tools.filter(enabled=True, kind=ToolConfig.Kind.FILE_SEARCH).exists()
    if searches or "builtin" in agent.providers:
        for language in agent.languages:
            try:
                embedding.embed(["1"], language)
            except ModelDamaged as error:
                yield fault(f"{agent}: {error}")
            except ModelMissing as error:
                yield warning(f"{agent} can match words, but not their meaning: {error}")
