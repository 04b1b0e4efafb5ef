"""Builds the tools that an agent is offered on a call from its configs."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.conf import settings

from tools.kinds.base import Tool
from tools.kinds.catalogue import kind_of
from tools.models import ToolConfig
from tools.registry import Json, Role


@dataclass(frozen=True)
class Toolbox:
    tools: dict[str, Tool]  # run by us
    hosted: list[Json]  # run by the provider: its own declarations, with their credentials

    def named_for(self, role: Role) -> str:
        return next((name for name, tool in self.tools.items() if tool.spec.role == role), "")


def toolbox_for(
    configs: Iterable[ToolConfig], provider: str = "", hosted_kinds: frozenset[str] = frozenset()
) -> Toolbox:
    """The tools that are switched on and can work. `hosted_kinds` are those `provider` can run."""
    tools: dict[str, Tool] = {}
    hosted: dict[tuple[str, str], Json] = {}
    for config in configs:
        if not config.enabled:
            continue
        kind = kind_of(config)
        ours = [] if kind.lack() or kind.problem() else kind.tools()
        # Only we can check who the caller is, and wait for their yes.
        guarded = config.needs_verified_caller or config.needs_proved_order or config.changes_things
        if config.kind in hosted_kinds and not guarded and (declared := kind.hosted(provider)):
            # A provider takes one search of each kind, and one server of each label.
            slot = (config.kind, declared.get("server_label", ""))
            if hosted.setdefault(slot, declared) is declared:
                ours = [tool for tool in ours if tool.spec.changes_things]
        tools |= {tool.spec.name: tool for tool in ours if tool.spec.name not in tools}
    return Toolbox(tools, list(hosted.values()))


def problem(config: ToolConfig) -> str:
    """Why a tool cannot work as it is set up, and how to mend that, or ""."""
    kind = kind_of(config)
    return "" if settings.XAI_API_KEY and kind.hosted("xai") else kind.problem()
