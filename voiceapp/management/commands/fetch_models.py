from typing import Any

from django.core.management.base import BaseCommand, CommandError

from tools.language import example_vectors
from voiceapp.calls.agents import warmup
from voiceapp.calls.models import Agent


class Command(BaseCommand):
    help = "Downloads the models that the agents need, for each of their languages."

    def handle(self, **_: Any) -> None:
        for path in example_vectors.damaged():
            path.unlink(missing_ok=True)
        profiles = [each for agent in Agent.objects.all() for each in warmup.profiles(agent)]
        if problems := dict.fromkeys(filter(None, map(warmup.fetch_models, profiles))):
            raise CommandError("\n".join(problems))
        self.stdout.write("The models are ready.")
