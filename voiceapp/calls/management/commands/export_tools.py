import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from tools.definitions.declarations import export_declaration
from tools.models import ToolConfig
from voiceapp.calls.agents.tool_import import preview
from voiceapp.calls.management.arguments import agent_named
from voiceapp.providers.catalogue import PROVIDERS


class Command(BaseCommand):
    help = "Print tools as declarations that import_tools reads. Credentials are left out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--agent", metavar="SLUG", help="only this agent's tools")
        parser.add_argument(
            "--provider", choices=PROVIDERS, help="exactly the list that this provider is sent"
        )

    def handle(self, *, agent: str | None, provider: str | None, **_: Any) -> None:
        if provider:
            declarations = preview(agent_named(agent), provider)["tools"]
        else:
            configs = agent_named(agent).tools.all() if agent else ToolConfig.objects.all()
            declarations = [export_declaration(config) for config in configs]
        self.stdout.write(json.dumps(declarations, indent=2, ensure_ascii=False))
