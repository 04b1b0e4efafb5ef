"""An MCP server. Its tools are discovered once and stored, so a call never waits for the list."""

import json
import re
import zlib
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from tools.definitions.credentials import credentials, redact
from tools.definitions.form_fields import LinesField
from tools.definitions.spec import ToolSpec
from tools.definitions.success import conditions
from tools.definitions.templating import fill
from tools.kinds.base import Tool
from tools.kinds.mcp_client import MAX_TOOLS, Server
from tools.kinds.remote import AddressField, HeadersField, RemoteKind, in_url
from tools.kinds.replies import output_of
from tools.kinds.verdicts import Reply, judge
from tools.models import ServerTool
from tools.outbound import OutboundError
from tools.registry import Json, ProvedOrder, ToolContext
from tools.validators import RESERVED_NAMES, validate_parameters


class Options(forms.Form):
    server_url = AddressField(
        label=_("Address"),
        max_length=2000,
        help_text=_("Streamable HTTP or SSE, such as https://shop.example/mcp"),
    )
    headers = HeadersField()
    run_by = forms.ChoiceField(
        label=_("Run by"),
        required=False,
        choices=[("", _("This server")), ("provider", _("The provider, where it can"))],
        help_text=_(
            "A provider receives the credentials, and needs a public address. It is handed "
            "only tools that need neither a yes nor a verified caller."
        ),
    )
    # These come from declarations and discovery.
    server_label = forms.CharField(required=False, max_length=200, widget=forms.HiddenInput)
    server_description = forms.CharField(required=False, max_length=2000, widget=forms.HiddenInput)
    allowed_tools = LinesField(most=MAX_TOOLS, widget=forms.HiddenInput)
    transport = forms.ChoiceField(
        required=False, choices=[("http", "http"), ("sse", "sse")], widget=forms.HiddenInput
    )


class McpServer(RemoteKind):
    options_form = Options
    default_name = "mcp_server"
    url_option = "server_url"

    @cached_property
    def enabled_tools(self) -> list[ServerTool]:
        return list(self.config.server_tools.filter(enabled=True)) if self.config.pk else []

    def problem(self) -> str:
        if not self.enabled_tools:
            return str(_("It offers no tool yet: discover the server's tools, and tick some."))
        clashes = (self.name_clash(each.name, each.parameters) for each in self.enabled_tools)
        return next(filter(None, clashes), "") or self.missing_credential()

    def tools(self) -> list[Tool]:
        return [self.guarded(self._tool(each)) for each in self.enabled_tools]

    def hosted(self, provider: str) -> Json | None:
        names = [each.name for each in self.enabled_tools if not each.changes_things]
        per_call = any(path.startswith("call") for path in self.placeholders())
        per_call |= self.config.needs_proved_order
        if self.options.get("run_by") != "provider" or not names or per_call or self.problem():
            return None
        server = self._server_for(credentials(self.config))
        declaration = {
            "type": "mcp",
            "server_url": server.url,
            "server_label": slugify(self.options.get("server_label", ""))[:64] or self.config.name,
            "server_description": self.config.description or self.options.get("server_description"),
            "allowed_tools": names,
            "headers": server.headers,
        }
        bearer = server.headers.get("Authorization", "")
        if bearer.startswith("Bearer "):
            del server.headers["Authorization"]
            # xAI takes the whole header, and OpenAI the bare token.
            bare = provider == "openai"
            declaration["authorization"] = bearer.removeprefix("Bearer ") if bare else bearer
        if provider == "openai":
            declaration["require_approval"] = "never"
        return {key: value for key, value in declaration.items() if value}

    def reconcile(self, options: Json) -> Json:
        """Update the discovered tools to match new options. Returns the options to store."""
        rows = self.config.server_tools
        if (
            urlsplit(options["server_url"]).hostname
            != urlsplit(self.options["server_url"]).hostname
        ):
            rows.all().delete()
            return options
        if "allowed_tools" in options:
            rows.update(enabled=Q(name__in=options["allowed_tools"]))
        return {"transport": self.options.get("transport")} | options

    def discover(self) -> list[str]:
        """Store the server's tools, keeping staff's choices. Returns why any was left out."""
        if missing := self.missing_credential():
            raise OutboundError(missing)
        listed = self._list_tools()
        skipped = []
        with transaction.atomic():
            self.config.save(update_fields=["options"])
            self.config.server_tools.exclude(name__in=[tool.name for tool in listed]).delete()
            for tool in listed:
                try:
                    self._store(tool)
                except ValidationError as error:
                    self.config.server_tools.filter(name=tool.name).delete()
                    skipped.append(f"{tool.name}: {error.messages[0]}")
        return skipped

    def _list_tools(self) -> list[Any]:
        """Try the likelier transport, then the other, and remember the one that worked."""
        values = self.values(ToolContext(order=ProvedOrder("", "")), {})
        likelier = self._server_for(values)
        try:
            return likelier.list_tools()
        except OutboundError as error:
            if error.timed_out:
                raise
            other = "http" if likelier.transport == "sse" else "sse"
            try:
                listed = self._server_for(values, other).list_tools()
            except OutboundError:
                raise OutboundError(redact(str(error), self.config)) from None
        self.options["transport"] = other
        return listed

    def _store(self, tool: Any) -> None:
        validate_parameters(tool.input_schema)
        ServerTool._meta.get_field("name").run_validators(tool.name)
        row, new = self.config.server_tools.get_or_create(name=tool.name)
        read_only = bool(tool.annotations and tool.annotations.read_only_hint)
        if new or read_only != row.read_only:
            row.changes_things = not read_only
        if new:
            row.enabled = tool.name in self.options.get("allowed_tools", [])
        row.description = row.description or " ".join((tool.description or "").split())[:2000]
        row.parameters = tool.input_schema
        row.read_only = read_only
        row.save()

    def _tool(self, row: ServerTool) -> Tool:
        spec = ToolSpec(
            name=_function_name(f"{self.config.name}_{row.name}"),
            description=row.description or row.name,
            parameters={"type": "object", "properties": {}, **row.parameters},
            changes_things=row.changes_things or self.config.changes_things,
            examples=row.examples,
            reply=row.reply,
            follow_ups=row.follow_ups,
            choice_examples=row.choice_examples,
            success=conditions(self.config.success, row.name),
        )
        return Tool(self.config, spec, partial(self._run, row.name, spec), wording=row)

    def _run(self, name: str, spec: ToolSpec, context: ToolContext, arguments: Json) -> Json:
        server = self._server_for(self.values(context, {}))
        if spec.changes_things:
            server.headers["Idempotency-Key"] = context.run_id
        result = server.call_tool(name, arguments)
        reply = Reply(_error(result), is_error=True) if result.is_error else Reply(_data(result))
        judge(reply, spec, arguments | context.order_values, context.language)
        return output_of(redact(reply.body, self.config), spec.changes_things)

    def _server_for(self, values: Json, transport: str = "") -> Server:
        url = fill(self.options["server_url"], values, in_url)
        guess = "sse" if urlsplit(url).path.rstrip("/").endswith("/sse") else "http"
        transport = transport or self.options.get("transport", guess)
        return Server(url, self.headers(values), transport, self.timeout_s)


def _data(result: Any) -> Any:
    """The result's data. Prose is put under `summary`, to be said as it is."""
    reply = result.structured_content
    if reply is None:
        reply = _text(result)
    elif isinstance(reply, dict) and set(reply) == {"result"}:
        reply = reply["result"]  # how servers wrap what is not an object
    return _parsed(reply) if isinstance(reply, str) else reply


def _error(result: Any) -> Json:
    """What the tool said, without the words that the official SDK puts before it."""
    text = re.sub(r"^Error executing tool [\w.-]+:? *", "", _text(result))
    return {"errors": [_parsed(text), result.structured_content]}


def _text(result: Any) -> str:
    return "\n".join(block.text for block in result.content if block.type == "text")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return {"summary": text.strip()}


def _function_name(name: str) -> str:
    """A name that providers accept. One that had to be altered ends in a hash, to stay unique."""
    if re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) and name not in RESERVED_NAMES:
        return name
    return f"{re.sub(r'[^A-Za-z0-9-]+', '_', name)[:55]}_{zlib.crc32(name.encode()):08x}"
