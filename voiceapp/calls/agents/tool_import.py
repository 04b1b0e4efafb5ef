"""An agent's tools, for staff: importing them, and seeing what a provider is sent."""

from dataclasses import replace

from django.db import transaction

from tools.definitions.credentials import masked_copy
from tools.definitions.declarations import Imported, Owners, import_declarations
from tools.definitions.toolbox import toolbox_for
from tools.models import ToolConfig
from tools.registry import Json
from voiceapp.calls.agents.profile import setup_for
from voiceapp.calls.models import Agent
from voiceapp.providers.catalogue import provider_named


@transaction.atomic
def import_for(agent: Agent, text: str | bytes) -> list[Imported]:
    others = ToolConfig.objects.filter(agents__in=Agent.objects.exclude(pk=agent.pk))
    owners = Owners(
        ours=set(agent.tools.values_list("name", flat=True)),
        theirs=set(others.values_list("name", flat=True)),
    )
    imported = import_declarations(text, owners)
    agent.tools.add(*(each.config for each in imported))
    return imported


def preview(agent: Agent, provider_name: str) -> Json:
    """What a provider is sent at the start of a call, with masks in place of credentials."""
    provider = provider_named(provider_name)
    setup, _toolbox = setup_for(agent, provider_name, agent.languages[0])
    configs = map(masked_copy, agent.tools.all())
    hosted = toolbox_for(configs, provider_name, provider.capabilities().hosted_kinds).hosted
    return provider.preview(replace(setup, hosted_tools=hosted))
