"""A function that is written in Python and registered with `@tool`."""

import re
from functools import partial

from django import forms

from tools.definitions.spec import ToolSpec
from tools.kinds.base import Kind, Tool
from tools.kinds.reasons import fit_to_say
from tools.kinds.replies import as_data
from tools.kinds.signs import is_set
from tools.kinds.verdicts import Reply, judge
from tools.models import ToolConfig
from tools.registry import Json, PythonTool, ToolContext, python_tools
from tools.results import FAILURES, NEXT_STEP, Done, from_json


class PythonFunction(Kind):
    options_form = forms.Form

    def problem(self) -> str:
        return ""

    def lack(self) -> str:
        return python_tools[self.config.name].lacks()

    def tools(self) -> list[Tool]:
        python = python_tools[self.config.name]
        ask, self.role = python.read_back, python.role
        spec = self.spec(python.description, python.parameters, changes_things=ask is not None)
        return [
            Tool(
                self.config,
                spec,
                run=partial(_run, python, spec),
                read_back=ask and (lambda context, arguments: ask(context, **arguments)),
            )
        ]

    def clean(self, stored: ToolConfig | None, secret: str) -> None:
        self.config.parameters = {}  # it always keeps its own

    def is_remote(self) -> bool:
        return False


def _run(python: PythonTool, spec: ToolSpec, context: ToolContext, arguments: Json) -> Json:
    output = python.function(context, **arguments)
    if isinstance(output, dict) and (_is_tool_error(output) or _is_with_staff(output)):
        return output
    reply = Reply(output, is_for_the_caller=isinstance(output, str))
    judge(reply, spec, arguments, context.language)
    return as_data(output) if isinstance(output, dict) else output


def _is_with_staff(output: Json) -> bool:
    """It claims no change, so "not confirmed yet" in its summary is no sign of a refusal."""
    result = from_json(output)
    return isinstance(result, Done) and NEXT_STEP in result.facts


def _is_tool_error(output: Json) -> bool:
    """Whether it is written as `ToolError` would write it, and so is worded for the caller."""
    code = output.get("error")
    if not (isinstance(code, str) and re.fullmatch(r"\w+", code) and is_set(code)):
        return False
    is_worded = bool(fit_to_say([str(output.get("message", ""))]))
    return is_worded or code in FAILURES or "ask" in output or len(output) == 1
