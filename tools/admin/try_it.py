"""Trying a tool: a form for its arguments, and one run of it outside any call."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django import forms
from django.conf import settings
from django.db import connections
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _

from tools import running
from tools.admin.widgets import apply_theme
from tools.kinds.base import Tool
from tools.registry import Json, ToolContext
from tools.results import Result

_threads = ThreadPoolExecutor(4, thread_name_prefix="trial")


class TryItForm(forms.Form):
    language = forms.ChoiceField(label=_("The caller's language"), choices=settings.LANGUAGES)
    email = forms.EmailField(
        label=_("Signed in as"),
        required=False,
        help_text=_("A customer's email address. Leave it empty for an anonymous caller."),
    )
    confirmed = forms.BooleanField(
        label=_("Really make the change"),
        required=False,
        help_text=_("Without this, you see only the question that the caller would be asked."),
    )

    def __init__(self, tool: Tool, data: Any) -> None:
        super().__init__(data)
        self.tool = tool
        properties = tool.spec.parameters["properties"]
        arguments = {f"argument-{name}": _field(name, part) for name, part in properties.items()}
        self.fields = arguments | self.fields
        if not tool.spec.changes_things:
            del self.fields["confirmed"]
        apply_theme(self)

    @property
    def arguments(self) -> Json:
        return {
            name.removeprefix("argument-"): value
            for name, value in self.cleaned_data.items()
            if name.startswith("argument-") and value not in (None, "")
        }

    def run(self) -> tuple[Result, int]:
        """What the agent would get, and how many milliseconds that took."""
        tool, given, arguments = self.tool, self.cleaned_data, self.arguments
        run_id = str(uuid.uuid4())
        context = ToolContext(run_id, given["language"], given["email"].lower(), run_id=run_id)
        only_asks = tool.spec.changes_things and not given["confirmed"]

        def work() -> Result:
            try:
                return (running.read_back if only_asks else running.run)(tool, context, arguments)
            finally:
                connections.close_all()

        began = time.perf_counter()
        try:
            result = _threads.submit(work).result(tool.config.timeout_s)
        except TimeoutError:
            code = "outcome_unknown" if given.get("confirmed") else "timeout"
            result = running.failure(tool, context.language, code)
        return result, round(1000 * (time.perf_counter() - began))


def _field(name: str, schema: Json) -> forms.Field:
    """Nothing is required here, so that staff can see what happens without an argument."""
    help_text = escape(schema.get("description", ""))  # the theme would take it for HTML
    common: Json = {"label": name, "help_text": help_text, "required": False}
    # An optional parameter of a Python tool is "this type, or null".
    match schema.get("anyOf", [schema])[0]:
        case {"type": "string"}:
            return forms.CharField(**common)
        case {"type": "integer"}:
            return forms.IntegerField(**common)
        case {"type": "number"}:
            return forms.FloatField(**common)
        case {"type": "boolean"}:
            choices = [("", ""), ("true", _("Yes")), ("false", _("No"))]
            return forms.NullBooleanField(widget=forms.Select(choices=choices), **common)
    return forms.JSONField(label=f"{name} (JSON)", help_text=help_text, required=False)
