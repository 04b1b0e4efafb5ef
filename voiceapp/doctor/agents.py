"""Whether each agent can take a call: its providers, their models, and its tools."""

import asyncio
from collections.abc import Iterator

from django.conf import settings
from django.utils.translation import gettext as _

from tools.definitions import toolbox
from tools.fields import lost_key_problem
from tools.kinds.catalogue import kind_of
from tools.language import embedding, example_vectors
from tools.language.model_files import ModelDamaged, ModelMissing
from tools.models import ToolConfig
from voiceapp.calls.agents import voice_names
from voiceapp.calls.agents.profile import setup_for
from voiceapp.calls.models import Agent
from voiceapp.calls.models.agent import PROVIDER_CHOICES
from voiceapp.doctor.findings import Finding, fault, ok, page_of, warning
from voiceapp.doctor.live import try_provider
from voiceapp.providers.base import Provider, ProviderError, Setup
from voiceapp.providers.builtin import models
from voiceapp.providers.builtin.provider import BuiltinProvider
from voiceapp.providers.builtin.speaking.synthesis import voice_files
from voiceapp.providers.catalogue import provider_named


def voices() -> Iterator[Finding]:
    """Whether the keys and the models' files are there. It loads nothing, and asks no service."""
    default = Agent.objects.named(None)
    switch = page_of(default, "enabled")
    if not (taking_calls := Agent.objects.filter(enabled=True)):
        yield warning(_("No agent is switched on, so every caller is refused."), switch)
    elif not default.enabled:
        text = _("%s, the default agent, is switched off. Calls that name no other are refused.")
        yield warning(text % default, switch)
    for agent in taking_calls:
        yield from _chosen_voice(agent)
        for name in agent.providers:
            yield from _report(agent, name, _lacks(agent, name))
    for name in _unused_providers():
        unused = _(
            "%(key)s is set, but no agent speaks through it. "
            "To switch, choose the provider in the admin, or set VOICEAPP_PROVIDER=%(name)s."
        )
        yield warning(unused % {"key": f"{name.upper()}_API_KEY", "name": name})


def tools() -> Iterator[Finding]:
    for agent in Agent.objects.filter(enabled=True):
        for config in agent.tools.filter(enabled=True):
            if lost_key_problem(config.secret, config.hidden):
                continue  # reported with the other secrets
            about = {"agent": agent, "tool": config}
            if problem := toolbox.problem(config):
                text = _("%(agent)s goes without its tool %(tool)s: %(problem)s")
                yield fault(text % (about | {"problem": problem}))
            elif notice := kind_of(config).notice():
                text = _(
                    "%(agent)s, its tool %(tool)s: %(notice)s See the tool's page in the admin."
                )
                yield warning(text % (about | {"notice": notice}))


def models_and_services(*, live: bool) -> Iterator[Finding]:
    """Load and try what `voices` found to be there."""
    taking_calls = list(Agent.objects.filter(enabled=True))
    for agent in taking_calls:
        for name in agent.providers:
            yield from _try(agent, name, live=live)
        yield from _embedder(agent)
    for path in example_vectors.damaged():
        yield fault(f"{path} is damaged: run `voiceapp fetch_models`.")
    for name in _unused_providers() if live else ():
        for agent in taking_calls[:1]:
            yield from _report(agent, name, _lacks(agent, name))
            yield from _try(agent, name, live=True)


def _chosen_voice(agent: Agent) -> Iterator[Finding]:
    provider, page = agent.providers[0], page_of(agent, "voice")
    if problem := voice_names.problem(agent.voice, provider, agent.languages):
        yield fault(f"{agent}: {problem}", page)
    elif doubt := voice_names.doubt(agent.voice, provider):
        yield warning(f"{agent}: {doubt}", page)


def _unused_providers() -> list[str]:
    used = {name for agent in Agent.objects.all() for name in agent.providers}
    keys = {"xai": settings.XAI_API_KEY, "openai": settings.OPENAI_API_KEY}
    return [name for name, key in keys.items() if key and name not in used]


def _setups(agent: Agent, name: str) -> list[Setup]:
    return [setup_for(agent, name, language)[0] for language in agent.languages]


def _lacks(agent: Agent, name: str) -> list[str]:
    provider = provider_named(name)
    problems = (provider.problem(s) or _missing_voice(provider, s) for s in _setups(agent, name))
    return list(dict.fromkeys(filter(None, problems)))


def _missing_voice(provider: type[Provider], setup: Setup) -> str:
    """A call can start without one, so `Provider.problem` does not cover it."""
    try:
        if provider is BuiltinProvider:
            voice_files(provider.voice_id(setup))
    except ModelMissing as error:
        return _("The voice %(name)s cannot be used. %(cause)s") % {
            "name": provider.voice_id(setup),
            "cause": error,
        }
    return ""


def _report(agent: Agent, name: str, problems: list[str]) -> Iterator[Finding]:
    yield from (fault(f"{agent}: {problem}") for problem in problems)
    if not problems:
        yield ok(
            _("%(agent)s: %(provider)s has what it needs (%(languages)s).")
            % {
                "agent": agent,
                "provider": dict(PROVIDER_CHOICES)[name],
                "languages": ", ".join(agent.languages),
            }
        )


def _try(agent: Agent, name: str, *, live: bool) -> Iterator[Finding]:
    provider, setups, reported = provider_named(name), _setups(agent, name), _lacks(agent, name)
    problems = []
    if provider is BuiltinProvider:
        problems = [damage for setup in setups for damage in models.damage(setup)]
    if not (problems or reported):
        problems = [_voice_problem(provider, setup) for setup in setups]
        problems.append(asyncio.run(provider.check_services(setups[0])))
    for problem in dict.fromkeys(filter(None, problems)):
        if not any(problem in each for each in reported):
            yield fault(f"{agent}: {problem}")
    if live and not (reported or any(problems)):
        yield from try_provider(provider, setups[0])


def _voice_problem(provider: type[Provider], setup: Setup) -> str:
    """Render a word, where that is free."""
    try:
        if not provider.capabilities().paid:
            asyncio.run(provider.render(setup, "1"))
    except ProviderError as error:
        return str(error)
    return ""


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
