"""Tick boxes for a relation that others may change while the form is open."""

from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget


class Ticks(UnfoldAdminCheckboxSelectMultipleWidget):
    """The page also sends back what was stored when it was drawn."""

    stored: frozenset[str] = frozenset()

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        boxes = super().render(name, value, attrs, renderer)
        hidden = '{}<input type="hidden" name="{}_before" value="{}">'
        return format_html(hidden, boxes, name, " ".join(sorted(self.stored)))


def apply_only_changed_ticks(form: forms.ModelForm, name: str) -> None:
    """Have the form save what its user ticked and unticked, and leave the rest as it is stored."""
    if not form.instance.pk or name not in form.fields:
        return
    related = getattr(form.instance, name)
    widget = form.fields[name].widget
    widget.stored = stored = frozenset(map(str, related.values_list("pk", flat=True)))
    if f"{name}_before" in form.data:
        data: Any = form.data
        before, ticked = set(data[f"{name}_before"].split()), set(data.getlist(name))
        form.data = data = data.copy()
        data.setlist(name, sorted((stored - (before - ticked)) | (ticked - before)))
