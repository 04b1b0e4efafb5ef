"""The form of a tool: the fields that all kinds share, joined to its own kind's options."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.text import capfirst, format_lazy
from django.utils.translation import gettext_lazy as _

from tools.admin.follow_ups import NamedRowsField, choice_examples_field, follow_ups_field
from tools.admin.parameters import ParametersField
from tools.admin.secret_input import SecretInput
from tools.admin.widgets import ByLanguageField, apply_theme
from tools.definitions.checks import clean_config
from tools.definitions.credentials import MASK
from tools.definitions.follow_ups import check_follow_ups, choices_in
from tools.definitions.success import SuccessField
from tools.definitions.templating import placeholders
from tools.kinds.base import Kind
from tools.kinds.file_search import FileSearch
from tools.kinds.http import HttpFunction
from tools.kinds.proved_order import ORDER_PLACEHOLDERS
from tools.kinds.remote import RemoteKind
from tools.models import Collection, ServerTool, ToolConfig
from tools.validators import validate_placeholders


class WordingForm(forms.ModelForm):
    examples = ByLanguageField(ToolConfig.examples, lines=True)
    reply = ByLanguageField(ToolConfig.reply)
    read_back = ByLanguageField(ToolConfig.read_back)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        apply_theme(self)
        for name, field in self._row_fields().items():
            self.initial[name] = field.rows_of(self.instance)

    def _post_clean(self) -> None:
        # A field of rows may stand for several of the model's.
        for name in self._row_fields().keys() & self.cleaned_data.keys():
            self.cleaned_data |= (values := self.cleaned_data[name])
            for field, value in values.items():
                setattr(self.instance, field, value)
        super()._post_clean()  # type: ignore[misc]

    def _row_fields(self) -> dict[str, NamedRowsField]:
        return {n: field for n, field in self.fields.items() if isinstance(field, NamedRowsField)}


class ServerToolForm(WordingForm):
    instance: ServerTool

    follow_ups = follow_ups_field()

    def clean_follow_ups(self) -> Any:
        values = self.cleaned_data["follow_ups"]
        check_follow_ups(ServerTool(**values), needs_templates=True)
        return values

    def clean_read_back(self) -> Any:
        read_back = self.cleaned_data["read_back"]
        # The server's own form is on the same page, so this is the switch as it is being saved.
        order = ORDER_PLACEHOLDERS if self.data.get("needs_proved_order") else ()
        validate_placeholders(placeholders(read_back), self.instance.parameters, order)
        return read_back


class ToolForm(WordingForm):
    """A base class: `form_for` adds the fields of one kind of tool."""

    kind: Kind

    start_phrase = ByLanguageField(ToolConfig.start_phrase)
    waiting_phrases = ByLanguageField(ToolConfig.waiting_phrases, lines=True)
    failure_phrase = ByLanguageField(ToolConfig.failure_phrase)

    def __init__(self, data: Any = None, files: Any = None, **kwargs: Any) -> None:
        config = kwargs["instance"] = kwargs.get("instance") or self.kind.config
        kwargs["initial"] = config.options | kwargs.get("initial", {})
        super().__init__(data, files, **kwargs)
        if "description" in self.fields and not config.description and config.kind != "mcp":
            default = self.kind.tools()[0].spec.description
            self.fields["description"].widget.attrs["placeholder"] = default
        if config.secret and "new_secret" in self.fields:
            self.fields["new_secret"].widget.attrs["placeholder"] = MASK

    def _post_clean(self) -> None:
        super()._post_clean()
        if self.errors:
            return
        typed = {name: self.cleaned_data[name] for name in option_names(self.kind)}
        if self.cleaned_data.get("forget_secret"):
            self.instance.secret = ""
        try:
            secret = self.cleaned_data.get("new_secret", "")
            clean_config(self.instance, self.instance.options | typed, secret)
        except ValidationError as error:
            self.add_error(None, error)


class SecretFields(forms.Form):
    # Not named `secret`, or the admin would show the model's value to whoever may only view.
    new_secret = forms.CharField(
        label=_("Secret"),
        required=False,
        max_length=4000,
        widget=SecretInput,
        help_text=ToolConfig.secret.field.help_text,
    )
    forget_secret = forms.BooleanField(label=_("Remove the stored secret"), required=False)


class HttpFields(forms.ModelForm):
    parameters = ParametersField()
    changes_things = forms.ChoiceField(
        label=_("Changes things"),
        required=False,
        choices=[("", _("Yes, unless the method is GET")), ("yes", _("Yes")), ("no", _("No"))],
        help_text=ToolConfig.changes_things.field.help_text,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        config = self.instance
        self.fields["parameters"].stored = config.parameters  # type: ignore[attr-defined]
        implied = config.changes_things == HttpFunction(config).changes_by_default()
        self.initial["changes_things"] = "" if implied else "yes" if config.changes_things else "no"
        self.initial["method"] = HttpFunction(config).method

    def clean_changes_things(self) -> bool:
        choice = self.cleaned_data["changes_things"]
        return choice == "yes" if choice else self["method"].data not in (None, "", "GET")


def option_names(kind: Kind) -> list[str]:
    """The options that staff edit. The hidden ones come from declarations, and are kept."""
    return [field.name for field in kind.options_form().visible_fields()]


def has_choices(kind: Kind) -> bool:
    config = kind.config
    return config.kind == "function" and bool(
        config.choice_examples or any(choices_in(kind.tools()[0].spec.parameters))
    )


def _success_field(kind: Kind) -> SuccessField:
    field = ToolConfig.success.field
    hint = _("To test one tool only, put its name first: book_repair: booking.id")
    is_server = kind.config.kind == "mcp"
    help_text = format_lazy("{} {}", field.help_text, hint) if is_server else field.help_text
    return SuccessField(label=capfirst(field.verbose_name), help_text=help_text)


def form_for(kind: Kind, base: type[ToolForm]) -> type[ToolForm]:
    shown = option_names(kind)
    bases: list[type] = [kind.options_form]
    fields: dict[str, Any] = {n: None for n in kind.options_form.base_fields if n not in shown}
    if isinstance(kind, RemoteKind):
        bases.append(SecretFields)
    if isinstance(kind, HttpFunction):
        bases.append(HttpFields)
    if kind.config.kind in ("function", "mcp"):
        fields["success"] = _success_field(kind)
    if kind.config.kind == "function":
        fields["follow_ups"] = follow_ups_field()
    if has_choices(kind):
        fields["choice_examples"] = choice_examples_field()
    if isinstance(kind, FileSearch):
        names = {*Collection.objects.values_list("name", flat=True), *kind.collections}
        plain = kind.options_form.base_fields["collections"]
        fields["collections"] = forms.MultipleChoiceField(
            label=plain.label,
            help_text=plain.help_text,
            required=False,
            choices=[(name, name) for name in sorted(names)],
            widget=forms.CheckboxSelectMultiple,
        )
    return type(base.__name__, (*bases, base), {"kind": kind, **fields})
