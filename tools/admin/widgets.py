"""Unfold's styling for Django's form widgets, and a field with an input for each language."""

import json
from typing import Any

from django import forms
from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import capfirst
from unfold import widgets

from tools.definitions.form_fields import MOST_SENTENCES, LinesField
from tools.registry import Json

_THEMED: dict[type[forms.Widget], Any] = {
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
    forms.CheckboxSelectMultiple: widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    forms.EmailInput: widgets.UnfoldAdminEmailInputWidget,
    forms.NumberInput: widgets.UnfoldAdminDecimalFieldWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.Textarea: widgets.UnfoldAdminTextareaWidget,
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
}


def apply_theme(form: forms.BaseForm) -> None:
    """Swap Django's widgets for Unfold's, and shorten text areas of the default height."""
    for field in form.fields.values():
        plain = field.widget
        if themed := _THEMED.get(type(plain)):
            field.widget = themed(attrs=plain.attrs)
            if hasattr(plain, "choices"):
                field.widget.choices = plain.choices
        if str(field.widget.attrs.get("rows")) == "10":
            field.widget.attrs["rows"] = 3


class LanguageBoxes(forms.MultiWidget):
    def decompress(self, value: Json | None) -> list[str]:
        texts = [(value or {}).get(code, "") for code, _name in settings.LANGUAGES]
        return ["\n".join(text) if isinstance(text, list) else text for text in texts]

    def id_for_label(self, id_: str) -> str:
        return f"{id_}_{settings.LANGUAGES[0][0]}"

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        texts = value if isinstance(value, list) else self.decompress(value)
        boxes = [
            (label, box.render(f"{name}_{code}", text, {"id": f"id_{name}_{code}", "lang": code}))
            for (code, label), box, text in zip(
                settings.LANGUAGES, self.widgets, texts, strict=True
            )
        ]
        labelled = format_html_join("", "<label><span>{}</span>{}</label>", boxes)
        return format_html('<div class="boxes">{}</div>', labelled)


class ByLanguageField(forms.MultiValueField):
    """Edits a model's JSON field that holds a text, or a list of `lines`, for each language."""

    def __init__(self, field: Any, *, lines: bool = False) -> None:
        parts = {
            code: LinesField(most=MOST_SENTENCES)
            if lines
            else forms.CharField(max_length=500, required=False)
            for code, _name in settings.LANGUAGES
        }
        boxes = {
            code: widgets.UnfoldAdminTextareaWidget({"rows": 4 if lines else 2}) for code in parts
        }
        super().__init__(
            list(parts.values()),
            widget=LanguageBoxes(boxes),
            label=capfirst(field.field.verbose_name),
            help_text=field.field.help_text,
            required=False,
            require_all_fields=False,
        )

    def compress(self, texts: list[Any]) -> Json:
        return {
            code: text for (code, _), text in zip(settings.LANGUAGES, texts, strict=False) if text
        }


def as_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
