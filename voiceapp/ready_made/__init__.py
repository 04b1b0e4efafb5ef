"""The tools that come with the product. Each TOML file here holds the fields of one config."""

import tomllib
from pathlib import Path
from typing import Any

from django.db import transaction

from tools.models import ToolConfig
from voiceapp.calls.models import Agent


@transaction.atomic
def install(**_: Any) -> None:
    """Give a database that has no agent the default one, with every ready-made tool."""
    if Agent.objects.exists():
        return
    agent = Agent.objects.create(name="Customer service", slug="default")
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        fields = tomllib.loads(path.read_text(encoding="utf-8"))
        agent.tools.add(ToolConfig.objects.get_or_create(name=path.stem, defaults=fields)[0])
