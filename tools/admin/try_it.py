"""Trying a tool: a form for its arguments, and one run of it outside any call."""

import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.db import connections
from django.utils import timezone
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _

from tools import running
from tools.admin.widgets import apply_theme
from tools.kinds.base import Tool
from tools.masking import mask_output
from tools.models import ToolRun
from tools.registry import Json, ToolContext
from tools.results import Result

_threads = ThreadPoolExecutor(4, thread_name_prefix="trial")


@dataclass(frozen=True)
class Trial:
    result: Result  # what the agent would get
    ms: int
    is_repeat: bool = False  # the result is that of an earlier post, and nothing was sent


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

    def run(self) -> Trial:
        """A change is sent once, however often the same form is posted, and to whichever server."""
        if not self.cleaned_data.get("confirmed"):
            return self._try(str(uuid.uuid4()))
        # Django masks this token afresh for each page, so it tells one page from another.
        posted = [self.data.get("csrfmiddlewaretoken"), self.tool.spec.name, self.cleaned_data]
        run_id = uuid.uuid5(uuid.NAMESPACE_OID, json.dumps(posted, sort_keys=True))
        claim = {"call_id": run_id, "name": self.tool.spec.name, "state": ToolRun.State.RUNNING}
        run, is_first = ToolRun.objects.get_or_create(id=run_id, defaults=claim)
        if not is_first:
            return self._await(run)
        trial = self._try(str(run_id))
        run.output = mask_output(trial.result.json, self.cleaned_data["language"], self.arguments)
        run.state, run.duration_ms = ToolRun.State.DONE, trial.ms  # the trial, whatever its result
        run.save()
        return trial

    def _await(self, run: ToolRun) -> Trial:
        """After a double click, the browser shows the second answer only."""
        deadline = run.started_at + timedelta(seconds=self.tool.config.timeout_s + 1)
        while run.state == ToolRun.State.RUNNING and timezone.now() < deadline:
            time.sleep(0.05)
            run.refresh_from_db()
        unknown = running.failure(self.tool, self.cleaned_data["language"], "outcome_unknown")
        return Trial(run.result if run.output else unknown, run.duration_ms, is_repeat=True)

    def _try(self, run_id: str) -> Trial:
        tool, given, arguments = self.tool, self.cleaned_data, self.arguments
        context = ToolContext(run_id, given["language"], given["email"].lower(), run_id=run_id)
        only_asks = tool.spec.changes_things and not given["confirmed"]

        def work() -> Result:
            try:
                return (running.read_back if only_asks else running.run)(tool, context, arguments)
            finally:
                connections.close_all()

        began = time.perf_counter()
        future = _threads.submit(work)
        try:
            result = future.result(tool.config.timeout_s)
        except TimeoutError:
            has_begun = not future.cancel()
            code = "outcome_unknown" if has_begun and given.get("confirmed") else "timeout"
            result = running.failure(tool, context.language, code)
        return Trial(result, round(1000 * (time.perf_counter() - began)))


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
