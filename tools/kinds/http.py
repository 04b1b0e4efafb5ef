"""A function that is an HTTP request, written as templates."""

from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx2
from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from tools import outbound
from tools.definitions.credentials import redact
from tools.definitions.form_fields import LinesField
from tools.definitions.spec import ToolSpec
from tools.definitions.success import is_blank
from tools.definitions.templating import PLACEHOLDER, fill, pick
from tools.kinds.base import Tool
from tools.kinds.proved_order import names_order
from tools.kinds.remote import AddressField, HeadersField, RemoteKind, as_text, in_url
from tools.kinds.replies import MORE_RESULTS, nothing_found, output_of, reply_of
from tools.kinds.verdicts import judge
from tools.models import ToolConfig
from tools.registry import Json, ToolContext

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class MethodField(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        return str(value or "").upper()


class BodyField(forms.JSONField):
    def prepare_value(self, value: Any) -> Any:
        return "" if value is None else super().prepare_value(value)


class Options(forms.Form):
    method = MethodField(label=_("Method"), choices=[(m, m) for m in METHODS], required=False)
    url = AddressField(
        label=_("Address"),
        required=False,
        max_length=2000,
        help_text=_("Put parameters in braces: https://shop.example/api/stock/{product}"),
    )
    headers = HeadersField()
    body = BodyField(
        label=_("Body"),
        required=False,
        error_messages={"invalid": _('This must be JSON, with placeholders in quotes: "{size}".')},
        help_text=_(
            'JSON, such as {"item": "{product}", "customer": "{caller.email}"}. Leave it empty '
            "to send the parameters that are not used above, in the query of a GET or as JSON."
        ),
    )
    keep = LinesField(
        label=_("Fields of the reply to keep"),
        most=30,
        help_text=_("One a line, such as stock or items.title. Leave it empty to keep them all."),
    )

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("body") and self.cleaned_data.get("method") in ("", "GET"):
            raise ValidationError({"body": _("A GET request has no body.")})


class HttpFunction(RemoteKind):
    options_form = Options
    url_option = "url"

    @property
    def method(self) -> str:
        return self.options.get("method", "GET")

    def problem(self) -> str:
        if "url" not in self.options:
            return str(_("It is bound to nothing: give it an address, or a Python tool's name."))
        return self.missing_credential()

    def tools(self) -> list[Tool]:
        spec = self.spec("", self.config.parameters)
        return [self.guarded(Tool(self.config, spec, partial(self._run, spec)))]

    def clean(self, stored: ToolConfig | None, secret: str) -> None:
        super().clean(stored, secret)
        if clash := self.name_clash(self.config.name, self.config.parameters):
            raise ValidationError(clash)
        if self.config.needs_proved_order and "order" in self.placeholders():
            raise ValidationError(_("Write {order.number} in place of {order}."))

    def is_remote(self) -> bool:
        return "url" in self.options

    def changes_by_default(self) -> bool:
        return self.method != "GET"

    def _run(self, spec: ToolSpec, context: ToolContext, arguments: Json) -> Json:
        changes_things = spec.changes_things
        response = outbound.send(
            self.method, timeout_s=self.timeout_s, **self._request(context, arguments)
        )
        if response.status_code in (404, 410) and not changes_things:
            raise nothing_found()
        whole = reply_of(response, changes_things)
        judge(whole, spec, arguments | context.order_values, context.language)
        reply = redact(whole.body, self.config)
        output = output_of(reply, changes_things)
        is_paged = "next" in response.links or output.get("more_results") is True
        if paths := self.options.get("keep"):
            kept = _kept(reply, [path.split(".") for path in paths])
            if changes_things and is_blank(kept):  # its words may be all that says how it went
                kept = _kept(reply, [["summary"]])
            output = output_of(kept, changes_things)
        return MORE_RESULTS | output if is_paged else output

    def _request(self, context: ToolContext, arguments: Json) -> Json:
        values = self.values(context, arguments)
        placed = {path.partition(".")[0] for path in self.placeholders()}
        declared = self.config.parameters.get("properties", {})
        rest = {n: v for n, v in arguments.items() if n in declared and n not in placed}
        if context.order and not any(map(names_order, [*placed, *declared])):
            rest["order_number"] = context.order.number
        url = _url(self.options["url"], values)
        headers = httpx2.Headers({"Accept": "application/json"})
        headers.update(self.headers(values))
        if self.config.changes_things:
            headers.setdefault("Idempotency-Key", context.run_id)
        if "body" not in self.options and self.method in ("GET", "DELETE"):
            # What staff fixed in the address wins over an argument of the same name.
            added = _flat({name: value for name, value in rest.items() if name not in url.params})
            return {"url": str(url.copy_merge_params(added) if added else url), "headers": headers}
        body = _body(self.options["body"], values) if "body" in self.options else rest
        if isinstance(body, dict) and "x-www-form-urlencoded" in headers.get("Content-Type", ""):
            return {"url": str(url), "headers": headers, "data": _flat(body)}
        return {"url": str(url), "headers": headers, "json": body}


def _url(template: str, values: Json) -> httpx2.URL:
    """The address, without any part of its query whose argument was left out."""
    parts = urlsplit(template)
    try:
        steps = [(step, fill(step, values, in_url)) for step in parts.path.split("/")]
    except KeyError:
        raise nothing_found() from None
    # Such a value would lead to another resource, such as the list of everybody's orders.
    if any(filled != step and not filled.strip(".") for step, filled in steps):
        raise nothing_found()
    query = []
    for pair in parts.query.split("&"):
        with suppress(KeyError):
            query.append(fill(pair, values, in_url))
    path = "/".join(filled for _step, filled in steps)
    return httpx2.URL(parts._replace(path=path, query="&".join(query)).geturl())


def _body(template: Any, values: Json) -> Any:
    """A text that is one placeholder takes its value's type. A field with no value is left out."""
    if isinstance(template, str):
        whole = PLACEHOLDER.fullmatch(template)
        return pick(values, whole[1]) if whole else fill(template, values, as_text)
    if not isinstance(template, dict | list):
        return template
    filled = {}
    for key, part in template.items() if isinstance(template, dict) else enumerate(template):
        with suppress(KeyError):
            filled[key] = _body(part, values)
    return filled if isinstance(template, dict) else list(filled.values())


def _flat(fields: Json) -> dict[str, list[str]]:
    """For a query or a form: a list repeats its name, and an object is written as JSON."""
    return {
        name: [as_text(each) for each in (value if isinstance(value, list) else [value])]
        for name, value in fields.items()
    }


def _kept(value: Any, paths: list[list[str]]) -> Any:
    """Only the fields at these paths, in their places. A path goes through every item of a list."""
    if [] in paths:
        return value
    if isinstance(value, list):
        return [kept for item in value if (kept := _kept(item, paths))]
    if not isinstance(value, dict):
        return None
    names = dict.fromkeys(path[0] for path in paths if path[0] in value)
    return {n: _kept(value[n], [path[1:] for path in paths if path[0] == n]) for n in names}
