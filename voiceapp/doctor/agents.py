"""Whether each agent can take a call: its providers, their models, and its tools."""

from collections.abc import Iterator

from django.conf import settings

from tools import toolbox
from voiceapp.calls.models import Agent
from voiceapp.calls.setups import setup_for
from voiceapp.doctor.findings import Finding, fault, ok, warning
from voiceapp.doctor.live import try_provider
from voiceapp.providers.catalogue import PROVIDERS, provider_named


def agents(*, live: bool) -> Iterator[Finding]:
    if settings.PROVIDER not in PROVIDERS:
        yield fault(f"VOICEAPP_PROVIDER must be one of: {', '.join(PROVIDERS)}.")
        return
    everyone = Agent.objects.all()
    if not everyone:
        yield fault("There is no agent. Add one in the admin.")
        return
    for agent in everyone:
        for name in agent.providers:
            yield from _agent_on(agent, name, live=live)
        for config in agent.tools.filter(enabled=True):
            if problem := toolbox.problem(config):
                yield fault(f"{agent} goes without its tool {config}: {problem}")
    for name, key in {"xai": settings.XAI_API_KEY, "openai": settings.OPENAI_API_KEY}.items():
        if key and not any(name in agent.providers for agent in everyone):
            yield warning(
                f"{name.upper()}_API_KEY is set, but no agent speaks through it. "
                f"To switch, choose the provider in the admin, or set VOICEAPP_PROVIDER={name}."
            )
            if live:
                yield from _agent_on(everyone[0], name, live=True)


def _agent_on(agent: Agent, name: str, *, live: bool) -> Iterator[Finding]:
    provider = provider_named(name)
    setups = [setup_for(agent, name, language)[0] for language in agent.languages]
    problems = dict.fromkeys(filter(None, map(provider.problem, setups)))
    for problem in problems:
        yield fault(f"{agent}: {problem}")
    if not problems:
        yield ok(f"{agent}: {provider.label} has what it needs ({', '.join(agent.languages)}).")
    if live and not problems:
        yield from try_provider(provider, setups[0])
