from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from tools.definitions.declarations import MAX_BYTES, DeclarationError
from voiceapp.calls.agents.tool_import import import_for
from voiceapp.calls.management.arguments import agent_named


class Command(BaseCommand):
    help = "Give an agent the tools in a file: one declaration or a list, in the providers' JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--agent", metavar="SLUG", help="the default agent unless named")

    def handle(self, *, file: Path, agent: str | None, **_: Any) -> None:
        try:
            with file.open("rb") as opened:
                imported = import_for(agent_named(agent), opened.read(MAX_BYTES + 1))
        except (OSError, DeclarationError) as error:
            raise CommandError(f"Nothing was imported. {error}") from None
        for each in imported:
            self.stdout.write(str(each))
