from django.core.management.base import CommandError

from voiceapp.calls.models import Agent


def agent_named(slug: str | None) -> Agent:
    """The agent of an `--agent` option."""
    try:
        return Agent.objects.named(slug)
    except Agent.DoesNotExist:
        known = ", ".join(Agent.objects.values_list("slug", flat=True)) or "none"
        raise CommandError(f"There is no agent {slug or 'yet'}. The agents are: {known}.") from None
