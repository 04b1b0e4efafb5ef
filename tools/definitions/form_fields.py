"""Form fields for lists and mappings. They take lines from a page, or JSON from a declaration."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

MOST_SENTENCES = 600  # in a tool's list of examples or phrases, for each language


class LinesField(forms.Field):
    """A list of texts without repeats. `each` tidies one, or raises `ValidationError`."""

    widget = forms.Textarea

    def __init__(self, *, most: int, each: Callable[[str], str] = str, **kwargs: Any) -> None:
        super().__init__(required=False, **kwargs)
        self.most = most
        self.each = each

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        lines = list(dict.fromkeys(map(self.each, _lines(value))))
        if len(lines) > self.most:
            raise ValidationError(
                _("Give at most %(most)d, not %(count)d.")
                % {"most": self.most, "count": len(lines)}
            )
        return lines

    def has_changed(self, initial: Any, data: Any) -> bool:
        return _lines(initial) != _lines(data)


class PairsField(forms.Field):
    """A mapping of texts, typed as `name: value` on each line."""

    widget = forms.Textarea

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{name}: {text}" for name, text in value.items())
        return value

    def to_python(self, value: Any) -> dict[str, str]:
        pairs = [line.partition(":") for line in _lines(self.prepare_value(value))]
        if not all(name and text for name, _colon, text in pairs):
            raise ValidationError(_("Write each line as a name, a colon and a value."))
        return {name.strip(): text.strip() for name, _colon, text in pairs}

    def has_changed(self, initial: Any, data: Any) -> bool:
        return _lines(self.prepare_value(initial)) != _lines(data)


def _lines(value: Any) -> list[str]:
    lines = value.splitlines() if isinstance(value, str) else value or []
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise ValidationError(_("This must be a list of texts."))
    return [line.strip() for line in lines if line.strip()]
