"""From an agent's configs to what it is offered on a call."""

from collections.abc import Iterable
from dataclasses import dataclass

from tools.kinds.base import Tool
from tools.models import ToolConfig
from tools.registry import Json, python_tools
from tools.specs import ToolSpec


@dataclass(frozen=True)
class Toolbox:
    tools: dict[str, Tool]  # run by us
    hosted: list[Json]  # run by the provider: its own declarations


def toolbox_for(
    configs: Iterable[ToolConfig], provider: str = "", hosted_kinds: frozenset[str] = frozenset()
) -> Toolbox:
    """The tools that are switched on and can work. `hosted_kinds` are those `provider` can run."""
    tools = {}
    for config in configs:
        if config.enabled and config.name in python_tools:
            tools[config.name] = _python_tool(config)
    return Toolbox(tools, [])


def _python_tool(config: ToolConfig) -> Tool:
    python = python_tools[config.name]
    spec = ToolSpec(
        name=config.name,
        description=config.description or python.description,
        parameters=python.parameters,
        changes_things=config.changes_things or python.read_back is not None,
        examples=config.examples,
        reply=config.reply,
    )
    read_back = python.read_back
    return Tool(
        config,
        spec,
        run=lambda context, arguments: python.function(context, **arguments),
        read_back=read_back and (lambda context, arguments: read_back(context, **arguments)),
        then=python.then,
    )
