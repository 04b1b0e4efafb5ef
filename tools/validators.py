"""What providers accept as a tool's name and parameters."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from jsonschema import Draft202012Validator, SchemaError

# The function calls that each of xAI's own searches makes.
XAI_SEARCHES = {
    "web_search": {"web_search", "browse_page"},
    "x_search": {"x_keyword_search", "x_semantic_search", "x_user_search", "x_thread_fetch"},
    "file_search": {"collections_search", "file_search"},
}
# A function with one of these names breaks the call's first response.
RESERVED_NAMES = frozenset().union(*XAI_SEARCHES.values())
MAX_SCHEMA_CHARS = 20_000
MAX_SCHEMA_DEPTH = 20


def validate_name(name: str) -> None:
    if name.lower() in RESERVED_NAMES:
        raise ValidationError(_("xAI keeps the name %s for a tool of its own.") % name)


def validate_parameters(schema: Any) -> None:
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        raise ValidationError(_("The parameters must be a JSON Schema of type object."))
    if _deeper_than(schema, MAX_SCHEMA_DEPTH) or len(json.dumps(schema)) > MAX_SCHEMA_CHARS:
        raise ValidationError(
            _("The parameters may have at most %(chars)d characters and %(depth)d levels.")
            % {"chars": MAX_SCHEMA_CHARS, "depth": MAX_SCHEMA_DEPTH}
        )
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise ValidationError(f"{error.json_path}: {error.message}") from None
    properties = schema.get("properties", {})
    for name in [*properties, *schema.get("required", [])]:
        if not isinstance(properties.get(name), dict):
            raise ValidationError(_("The parameter %s is not described under properties.") % name)


def validate_placeholders(paths: Iterable[str], schema: Any, known: Collection[str] = ()) -> None:
    for path in paths:
        if path not in known and path.partition(".")[0] not in schema.get("properties", {}):
            raise ValidationError(_("{%s} is not one of this tool's parameters.") % path)


def _deeper_than(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return not levels or any(_deeper_than(part, levels - 1) for part in parts)
