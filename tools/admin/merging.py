"""Change forms that keep what a colleague saved while the page was open.

The page carries what each of its boxes held when it was drawn. On saving, that is compared with
what is posted and with what is stored now. The merged values are then validated like any others.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import lxml.html
from django import forms
from django.core import signing
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

MOST_QUOTED_CHARS = 500
_SALT = "tools.admin.merging"

Boxes = dict[str, list[str]]  # by an input's name, the values that a browser posts for it


class MergingAdmin(ModelAdmin):
    change_form_after_template = "admin/drawn.html"

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        return _merging(super().get_form(request, obj, **kwargs), request)

    def get_formsets_with_inlines(self, request: HttpRequest, obj: Any = None) -> Iterator[Any]:
        for formset, inline in super().get_formsets_with_inlines(request, obj):
            formset.form = _merging(formset.form, request)
            yield formset, inline

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> Any:
        inlines = context["inline_admin_formsets"]
        rows = [row for each in inlines for row in each.formset.initial_forms]
        if context["original"]:
            fields = [field for form in (context["adminform"].form, *rows) for field in form]
            drawn = {field.html_name: _stored(field) for field in fields}
            context["drawn"] = signing.dumps(drawn, salt=_SALT, compress=True)
        return super().render_change_form(request, context, *args, **kwargs)


def _merging(form: type[forms.ModelForm], request: HttpRequest) -> type[forms.ModelForm]:
    with suppress(signing.BadSignature):
        drawn = signing.loads(request.POST.get("_drawn", ""), salt=_SALT)
        return type(form.__name__, (_MergingForm, form), {"drawn": drawn})
    return form


class _MergingForm(forms.BaseModelForm):
    drawn: dict[str, Boxes]  # by field
    data: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._clashes: dict[str, list[str]] = {}  # by field, what the colleague saved
        if self.is_bound:
            self.data = self.data.copy()
            # `self[name]` would cache fields that a formset has yet to replace.
            fields = (field.get_bound_field(self, name) for name, field in self.fields.items())
            for field in (each for each in fields if each.html_name in self.drawn):
                if self.instance.pk:
                    self._merge(field, self.drawn[field.html_name], _stored(field))
                else:  # a row that the colleague has deleted
                    self.data[self.add_prefix("DELETE")] = "on"

    def clean(self) -> Any:
        for name, values in self._clashes.items():
            theirs = Truncator(" · ".join(filter(None, values))).chars(MOST_QUOTED_CHARS)
            message = _(
                "A colleague changed this while your page was open, to “%s”. "
                "Save again to replace that with what is shown here."
            )
            self.add_error(name, message % theirs)
        return super().clean()

    def _merge(self, field: forms.BoundField, drawn: Boxes, stored: Boxes) -> None:
        for names in _parts(field, list(drawn | stored)):
            before, theirs = ([boxes.get(n, []) for n in names] for boxes in (drawn, stored))
            ours = [_tidy(self.data.getlist(name)) for name in names]
            if theirs in (before, ours):
                continue
            if isinstance(field.field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField):
                was, ticked = set(before[0]), set(ours[0])
                self.data.setlist(names[0], sorted(set(theirs[0]) - (was - ticked) | ticked - was))
            elif ours == before:
                for name, values in zip(names, theirs, strict=True):
                    self.data.setlist(name, values)
            else:
                self._clashes.setdefault(field.name, []).extend(_as_shown(field, theirs))


def _parts(field: forms.BoundField, names: list[str]) -> list[list[str]]:
    """Each language's box is merged by itself. The columns of a table of rows go together."""
    if isinstance(field.field.widget, forms.MultiWidget):
        return [[name] for name in names]
    return [names]


def _stored(field: forms.BoundField) -> Boxes:
    """What a browser would post for the field, were it drawn now and left alone."""
    html = field.field.widget.render(field.html_name, field.field.prepare_value(field.initial))
    form = lxml.html.fragment_fromstring(f"<form>{html}</form>")
    for blank_row in form.findall(".//template"):
        blank_row.drop_tree()
    for empty in form.xpath(".//input[not(@value or @type='checkbox')]"):
        empty.set("value", "")
    boxes = defaultdict(list)
    for name, value in form.form_values():
        boxes[name].append(value)
    return {name: _tidy(values) for name, values in boxes.items()}


def _tidy(values: list[str]) -> list[str]:
    """Without what a browser alters."""
    return ["\n".join(value.strip().splitlines()) for value in values]


def _as_shown(field: forms.BoundField, boxes: list[list[str]]) -> list[str]:
    labels = {str(value): str(label) for value, label in getattr(field.field, "choices", ())}
    return [labels.get(value, value) for values in boxes for value in values]
