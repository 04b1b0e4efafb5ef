"""Form fields that edit a tool's follow-ups, or the examples of its choices, as a row for each."""

from typing import Any, NamedTuple

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from unfold.widgets import INPUT_CLASSES, TEXTAREA_CLASSES

from tools.admin.parameters import Row, Rows
from tools.definitions.follow_ups import transposed
from tools.definitions.form_fields import MOST_SENTENCES, LinesField
from tools.registry import Json


class Column(NamedTuple):
    """One of the config's fields, which holds a value for each language and name."""

    field: str
    label: Any
    box: forms.Field

    def by_language(self) -> list[tuple[str, str, Any]]:
        return [(f"{self.field}_{code}", code, name) for code, name in settings.LANGUAGES]


class NamedRows(Rows):
    def __init__(self, parts: list[Column], add: Any) -> None:
        super().__init__()
        self.parts, self.add = parts, add
        self.columns = ["name", *(key for part in parts for key, *_rest in part.by_language())]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows = [*(value or []), Row()]  # the last is the template for a new row
        context = {
            "name": name,
            "rows": [(row.get("name", ""), self._boxes(row)) for row in rows],
            "add": self.add,
            "box": " ".join(INPUT_CLASSES),
            "area": " ".join(TEXTAREA_CLASSES),
        }
        return SafeString(render_to_string("admin/tools/named_rows.html", context))

    def _boxes(self, row: Row) -> list[Json]:
        return [
            {
                "key": key,
                "label": f"{part.label} ({language})",
                "code": code,
                "text": row.get(key, ""),
                "height": 4 if isinstance(part.box, LinesField) else 2,
            }
            for part in self.parts
            for key, code, language in part.by_language()
        ]


class NamedRowsField(forms.Field):
    """Its initial value is `rows_of` a config. It cleans to the value of each column's field."""

    def __init__(self, columns: list[Column], add: Any, **kwargs: Any) -> None:
        super().__init__(widget=NamedRows(columns, add), required=False, **kwargs)
        self.columns = columns

    def rows_of(self, wording: Any) -> list[Row]:
        rows: dict[str, Row] = {}
        for column in self.columns:
            for name, values in transposed(getattr(wording, column.field)).items():
                row = rows.setdefault(name, {"name": name})
                for key, code, _language in column.by_language():
                    row[key] = column.box.prepare_value(values.get(code, ""))
        return list(rows.values())

    def to_python(self, value: Any) -> Json:
        rows = [row for row in value or [] if any(row.values())]
        names = [row["name"] for row in rows]
        if not all(names) or len(set(names)) < len(names):
            raise ValidationError(_("Give each row a name of its own."))
        return {column.field: _cleaned(column, rows) for column in self.columns}

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return self.to_python(initial) != self.to_python(data)
        except ValidationError:
            return True


def _cleaned(column: Column, rows: list[Row]) -> Json:
    return transposed(
        {
            row["name"]: {
                code: column.box.clean(row.get(key)) for key, code, _l in column.by_language()
            }
            for row in rows
        }
    )


def follow_ups_field() -> NamedRowsField:
    template = forms.CharField(max_length=500, required=False)
    return NamedRowsField(
        [
            Column("follow_ups", _("Questions, one a line"), LinesField(most=MOST_SENTENCES)),
            Column("fact_replies", _("Answer template"), template),
        ],
        add=_("Add a follow-up"),
        label=_("Follow-ups"),
        help_text=_(
            "What callers ask after the reply, such as: How much is it? The answer has fields "
            "of the result in braces: It costs {price} euros. A ready-made tool needs no answers."
        ),
    )


def choice_examples_field() -> NamedRowsField:
    return NamedRowsField(
        [Column("choice_examples", _("Examples, one a line"), LinesField(most=MOST_SENTENCES))],
        add=_("Add a choice"),
        label=_("Examples of choices"),
        help_text=_("Name one of a parameter's choices, and give what callers say to mean it."),
    )
