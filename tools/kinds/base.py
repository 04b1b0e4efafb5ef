from collections.abc import Callable
from dataclasses import dataclass

from tools.models import ToolConfig
from tools.registry import Json, Sequel, ToolContext
from tools.specs import ToolSpec


@dataclass(frozen=True)
class Tool:
    """A tool that we run."""

    config: ToolConfig
    spec: ToolSpec
    run: Callable[[ToolContext, Json], Json]
    read_back: Callable[[ToolContext, Json], str] | None = None  # in place of the config's template
    then: Sequel = ""
