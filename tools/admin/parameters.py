"""A form field that edits a tool's JSON Schema as one row for each parameter."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from unfold.widgets import INPUT_CLASSES

from tools.definitions.spec import question_in
from tools.registry import Json

# What a row can hold. A format tells the built-in engine how to pick the value out of speech.
TYPES: dict[str, tuple[Any, Json]] = {
    "string": (_("Text"), {"type": "string"}),
    "integer": (_("Whole number"), {"type": "integer"}),
    "number": (_("Number"), {"type": "number"}),
    "boolean": (_("Yes or no"), {"type": "boolean"}),
    "order-number": (_("Order number"), {"type": "string", "format": "order-number"}),
    "postcode": (_("Postcode"), {"type": "string", "format": "postcode"}),
    "phone": (_("Phone number"), {"type": "string", "format": "phone"}),
    "email": (_("Email address"), {"type": "string", "format": "email"}),
    "date": (_("Date"), {"type": "string", "format": "date"}),
    "amount": (_("Amount of money"), {"type": "string", "format": "amount"}),
    "utterance": (_("The caller's whole request"), {"type": "string", "format": "utterance"}),
    "imported": (_("As imported"), {}),
}
_ASKS = [f"ask_{code}" for code, _name in settings.LANGUAGES]

Row = dict[str, str]


class Rows(forms.Widget):
    """Rows that staff add and remove in the page. Each has a box for each of the `columns`."""

    columns: list[str]

    class Media:
        js = ["tools/parameters.js"]

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Row]:
        columns = [data.getlist(f"{name}-{column}") for column in self.columns]
        return [
            dict(zip(self.columns, map(str.strip, cells), strict=True))
            for cells in zip(*columns, strict=False)
        ]

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return False

    def id_for_label(self, id_: str) -> str:
        return ""


class ParameterRows(Rows):
    columns = ["was", "name", "type", "required", "description", "choices", *_ASKS]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows = value if isinstance(value, list) else _rows(value or {})
        shown = [
            {**row, "asks": [(*each, row.get(f"ask_{each[0]}", "")) for each in settings.LANGUAGES]}
            for row in [*rows, Row()]  # the last is the template for a new row
        ]
        types = [(key, label) for key, (label, _schema) in TYPES.items()]
        context = {"name": name, "rows": shown, "types": types, "box": " ".join(INPUT_CLASSES)}
        return SafeString(render_to_string("admin/tools/parameters.html", context))


class ParametersField(forms.Field):
    """Whatever the rows cannot show of the `stored` schema, such as a pattern, is kept."""

    widget = ParameterRows
    stored: Json = {}

    def __init__(self) -> None:
        super().__init__(label=_("Parameters"), required=False)

    def to_python(self, value: Any) -> Json:
        rows = [row for row in value if row["name"] or row["description"]]
        if rows == _rows(self.stored):
            return self.stored
        properties: Json = {}
        for row in rows:
            if not re.fullmatch(r"[\w-]{1,64}", row["name"], re.ASCII) or row["name"] in properties:
                raise ValidationError(
                    _("Give each parameter a name of its own, in plain letters, figures and _.")
                )
            properties[row["name"]] = _schema(row, self.stored.get("properties", {}))
        required = [row["name"] for row in rows if row["required"]]
        return self.stored | {"type": "object", "properties": properties, "required": required}

    def has_changed(self, initial: Any, data: Any) -> bool:
        return data != _rows(self.stored)


def _rows(schema: Json) -> list[Row]:
    required = schema.get("required", [])
    return [
        _row(name, part) | {"required": "yes" if name in required else ""}
        for name, part in schema.get("properties", {}).items()
    ]


def _row(name: str, part: Json) -> Row:
    shape = {key: part[key] for key in ("type", "format") if key in part}
    return {
        "was": name,
        "name": name,
        "type": next((key for key, (_label, known) in TYPES.items() if known == shape), "imported"),
        "description": part.get("description", ""),
        "choices": ", ".join(map(str, part.get("enum", []))),
        **{ask: question_in(part, ask.removeprefix("ask_")) for ask in _ASKS},
    }


def _schema(row: Row, stored: Json) -> Json:
    part = dict(stored.get(row["was"], {}))
    before = _row(row["was"], part)
    if row["type"] != before["type"] and row["type"] in TYPES:
        part = dict(TYPES[row["type"]][1])
    if (row["choices"], row["type"]) != (before["choices"], before["type"]):
        field = {"integer": forms.IntegerField, "number": forms.FloatField}.get(row["type"])
        choices = [each.strip() for each in row["choices"].split(",") if each.strip()]
        part["enum"] = [field().clean(each) for each in choices] if field else choices
    part["description"] = row["description"]
    part["x-ask"] = {ask.removeprefix("ask_"): row[ask] for ask in _ASKS if row[ask]}
    optional = ("enum", "description", "x-ask")
    return {key: value for key, value in part.items() if value or key not in optional}
