"""A function that is written in Python and registered with `@tool`."""

from django import forms

from tools.kinds.base import Kind, Tool
from tools.models import ToolConfig
from tools.registry import python_tools


class PythonFunction(Kind):
    options_form = forms.Form

    def problem(self) -> str:
        return ""

    def tools(self) -> list[Tool]:
        python = python_tools[self.config.name]
        ask, self.role = python.read_back, python.role
        return [
            Tool(
                self.config,
                self.spec(python.description, python.parameters, changes_things=ask is not None),
                run=lambda context, arguments: python.function(context, **arguments),
                read_back=ask and (lambda context, arguments: ask(context, **arguments)),
            )
        ]

    def clean(self, stored: ToolConfig | None, secret: str) -> None:
        self.config.parameters = {}  # it always keeps its own

    def is_remote(self) -> bool:
        return False
