from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from django import forms

from tools.definitions.spec import ToolSpec
from tools.definitions.success import conditions
from tools.models.config import ToolConfig, Wording
from tools.registry import AskFirst, Json, Role, ToolContext
from tools.trimming import FEW_ITEMS


@dataclass(frozen=True)
class Tool:
    """A tool that we run."""

    config: ToolConfig
    spec: ToolSpec
    run: Callable[[ToolContext, Json], Json]
    read_back: AskFirst | None = None  # in place of a template. It takes what `run` does
    wording: Wording | None = None  # in place of the config's
    most_items: int = FEW_ITEMS  # in any list of its output


class Kind(ABC):
    """The behaviour of one kind of tool. Only running a tool uses the network."""

    # Its fields are the keys of `config.options`. It checks declarations and the admin's form.
    options_form: ClassVar[type[forms.Form]]
    default_name: ClassVar[str] = ""  # for a declaration that has none
    examples: ClassVar[Json] = {}  # for a config that has none
    role: Role = ""  # for a config that has none

    def __init__(self, config: ToolConfig) -> None:
        self.config = config
        self.options: Json = config.options

    @abstractmethod
    def problem(self) -> str:
        """Why we cannot run it as it is set up, and how to mend that, or ""."""

    @abstractmethod
    def tools(self) -> list[Tool]:
        """What we run, given that there is no problem."""

    def notice(self) -> str:
        """A warning for staff about a tool that can run, or ""."""
        return ""

    def hosted(self, provider: str) -> Json | None:
        """The declaration with which a provider would run it, credentials included."""
        return None

    def clean(self, stored: ToolConfig | None, secret: str) -> None:  # noqa: B027
        """Prepare the config, and any new `secret`, to replace `stored`, or raise an error."""

    def lack(self) -> str:
        """What must be set up before agents are given it, or ""."""
        return ""

    def is_remote(self) -> bool:
        """Whether it waits for another server, and so is slow unless staff say otherwise."""
        return True

    def changes_by_default(self) -> bool:
        """Whether it changes things unless staff say otherwise."""
        return False

    @property
    def timeout_s(self) -> float:
        """Just short of the tool run's deadline, so that the cause of a failure is recorded."""
        return max(self.config.timeout_s - 0.25, self.config.timeout_s * 0.8)

    def spec(self, description: str, parameters: Json, changes_things: bool = False) -> ToolSpec:
        """The config's one tool. Its own description wins over the one given."""
        return ToolSpec(
            name=self.config.name,
            description=self.config.description or description,
            parameters={"type": "object", "properties": {}, **parameters},
            changes_things=self.config.changes_things or changes_things,
            examples=self.config.examples or self.examples,
            reply=self.config.reply,
            follow_ups=self.config.follow_ups,
            choice_examples=self.config.choice_examples,
            success=conditions(self.config.success),
            role=self.config.role or self.role,
        )
