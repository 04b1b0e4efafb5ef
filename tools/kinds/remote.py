"""What HTTP functions and MCP servers share: an address and headers that staff wrote."""

import json
import re
from contextlib import suppress
from itertools import filterfalse
from typing import Any, ClassVar
from urllib.parse import quote, urlsplit

import httpx2
from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from tools.definitions.credentials import credentials, extract_credentials, retype_hidden_keys
from tools.definitions.form_fields import PairsField
from tools.definitions.templating import fill, pick, placeholders
from tools.fields import is_stored, lost_key_problem
from tools.kinds.base import Kind, Tool
from tools.kinds.proved_order import ORDER_PLACEHOLDERS, name_clash, requiring_order
from tools.models import ToolConfig
from tools.registry import Json, ToolContext
from tools.validators import validate_placeholders

_CALL_PLACEHOLDERS = {"caller.email", "caller.language", "call.id"}
_HEADER_NAME = re.compile(r"[A-Za-z0-9_.-]+")
_PRINTABLE = "".join(map(chr, range(32, 127)))


class AddressField(forms.CharField):
    def validate(self, value: str) -> None:
        super().validate(value)
        server = ""
        with suppress(httpx2.InvalidURL, ValueError):
            if httpx2.URL(value).scheme in ("http", "https") and httpx2.URL(value).host:
                server = urlsplit(value).netloc
        if value and not server:
            raise ValidationError(_("Give a whole address that starts with https:// or http://."))
        if "{" in server:
            raise ValidationError(_("The server's name cannot be filled in from a call."))


class HeadersField(PairsField):
    def __init__(self) -> None:
        super().__init__(
            label=_("Headers"),
            help_text=_(
                "One a line, such as X-Api-Key: {secret}. A key that you type here is stored "
                "encrypted. {caller.email} is the verified caller's address."
            ),
        )

    def validate(self, value: dict[str, str]) -> None:
        for name in value:
            if not _HEADER_NAME.fullmatch(name) or name.lower() in ("host", "content-length"):
                raise ValidationError(_("%s cannot be the name of a header.") % name)


class RemoteKind(Kind):
    url_option: ClassVar[str]

    def clean(self, stored: ToolConfig | None, secret: str) -> None:
        config = self.config
        # Otherwise whoever may edit a tool could have its credentials sent to a server of theirs.
        if stored and self._server(stored) not in ("", self._server(config)):
            reuses_hidden = any(path.startswith("hidden.") for path in self.placeholders())
            if (is_stored(config.secret) and not secret) or (
                is_stored(stored.hidden) and reuses_hidden
            ):
                raise ValidationError(
                    _("The server has changed, so give its secret and any hidden keys again.")
                )
        config.secret = secret or config.secret
        extract_credentials(config, self.url_option)
        others = (path for path in self.placeholders() if path not in _CALL_PLACEHOLDERS)
        if "order" not in config.parameters.get("properties", {}):  # or else they are its fields
            config.needs_proved_order |= not ORDER_PLACEHOLDERS.isdisjoint(self.placeholders())
        validate_placeholders(
            filterfalse(_is_credential, others), config.parameters, self.order_placeholders()
        )
        config.needs_verified_caller |= "caller.email" in self.placeholders()

    def order_placeholders(self) -> frozenset[str]:
        return ORDER_PLACEHOLDERS if self.config.needs_proved_order else frozenset()

    def guarded(self, tool: Tool) -> Tool:
        return requiring_order(tool) if self.config.needs_proved_order else tool

    def name_clash(self, tool_name: str, parameters: Json) -> str:
        return name_clash(tool_name, parameters) if self.config.needs_proved_order else ""

    def missing_credential(self) -> str:
        if problem := lost_key_problem(self.config.hidden):
            return f"{problem} {retype_hidden_keys(self.placeholders())}"
        if problem := lost_key_problem(self.config.secret):
            return problem
        for path in filter(_is_credential, self.placeholders()):
            try:
                pick(credentials(self.config), path)
            except KeyError:
                return _("{%s} has no value here. Give the credential again.") % path
        return ""

    def placeholders(self) -> list[str]:
        return placeholders([self.options.get(key) for key in (self.url_option, "headers", "body")])

    def values(self, context: ToolContext, arguments: Json) -> Json:
        """The placeholders' values. No argument can override the caller, order or credentials."""
        caller = {"email": context.email, "language": context.language}
        ours = {"caller": caller, "call": {"id": context.call_id}, **credentials(self.config)}
        return arguments | ours | context.order_values

    def headers(self, values: Json) -> dict[str, str]:
        """The headers, without any whose argument was left out."""
        headers = {}
        for name, template in self.options.get("headers", {}).items():
            with suppress(KeyError):
                headers[name] = quote(fill(template, values, as_text).strip(), safe=_PRINTABLE)
        placed = "secret" in self.placeholders() or "authorization" in map(str.lower, headers)
        if (secret := self.config.secret) and not placed:
            headers["Authorization"] = secret if " " in secret else f"Bearer {secret}"
        return headers

    def _server(self, config: ToolConfig) -> str:
        return urlsplit(config.options.get(self.url_option, "")).netloc.lower()


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def in_url(value: Any) -> str:
    return quote(as_text(value), safe="")


def _is_credential(path: str) -> bool:
    return path == "secret" or path.startswith("hidden.")
