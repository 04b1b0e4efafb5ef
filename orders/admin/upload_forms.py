"""The two forms of an import: choosing the file, and correcting what we made of it."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import INPUT_CLASSES, UnfoldAdminFileFieldWidget

from orders.importing.columns import FIELDS
from orders.importing.dates import DAY_FIRST, MONTH_FIRST
from orders.importing.files import MAX_FILE_MB, too_large
from orders.models import Shop, Status, Upload
from tools.admin.widgets import apply_theme
from tools.registry import Json

_QUESTIONS: dict[str, tuple[Any, list[tuple[str, Any]]]] = {
    "date_order": (
        _("Dates such as 03/04/2026"),
        [(DAY_FIRST, _("Day first: 3 April")), (MONTH_FIRST, _("Month first: March 4"))],
    ),
    "decimal_mark": (_("Decimal mark"), [(".", _("A point: 1.50")), (",", _("A comma: 1,50"))]),
}


class FileForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        help_text=_(
            "Your shop's order export, as it is: CSV, TSV, Excel or JSON. "
            "You will see what was found before anything is imported."
        ),
        widget=UnfoldAdminFileFieldWidget,
    )
    shop = forms.ModelChoiceField(
        Shop.objects.filter(is_demo=False), label=_("Shop"), empty_label=None
    )
    exported_at = forms.DateTimeField(
        label=_("Exported"),
        required=False,
        help_text=_(
            "An older file never overwrites newer orders. By default, the file's own date."
        ),
        widget=forms.DateTimeInput({"type": "datetime-local", "class": " ".join(INPUT_CLASSES)}),
    )
    modified_at = forms.DateTimeField(required=False, widget=forms.HiddenInput)  # from upload.js

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        apply_theme(self)

    def clean_file(self) -> Any:
        if self.cleaned_data["file"].size > MAX_FILE_MB * 10**6:
            raise forms.ValidationError(too_large())
        return self.cleaned_data["file"]


class MappingForm(forms.Form):
    """A choice for each column and status word in the preview, and for each open question."""

    def __init__(self, upload: Upload, data: Any) -> None:
        super().__init__(data)
        self.upload, preview = upload, upload.preview
        meanings = [("", _("Not used")), *FIELDS.items()]
        for place, column in enumerate(preview["columns"]):
            self._add_choice(f"column-{place}", column["title"], meanings, column["field"])
            self.fields[f"column-{place}"].help_text = column["sample"]
        for place, (word, status) in enumerate(preview["words"]):
            self._add_choice(f"word-{place}", word, Status.choices, status)
        for name, (label, answers) in _QUESTIONS.items():
            if name in preview["questions"] or preview[name]:
                self._add_choice(name, label, [("", "-"), *answers], preview[name])
        if preview["unprovable"] or preview["total_is_proof"]:
            self.fields["total_is_proof"] = forms.BooleanField(
                label=_("Accept the order total as proof for these files"),
                help_text=_("A total is easier to guess than a postcode."),
                initial=preview["total_is_proof"],
                required=False,
            )
        if preview["refused"]:
            self.fields["skip_refused"] = forms.BooleanField(
                label=_("Skip the refused rows, and import the rest"),
                initial=upload.skip_refused,
                required=False,
            )
        if preview.get("held"):
            self.fields["may_go_back"] = forms.BooleanField(
                label=_("The file is right: make all the changes listed above"), required=False
            )
        apply_theme(self)

    def columns(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("column-")]

    def used_columns(self) -> list[forms.BoundField]:
        return [field for field in self.columns() if field.initial]

    def other_columns(self) -> list[forms.BoundField]:
        return [field for field in self.columns() if not field.initial]

    def words(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("word-")]

    def options(self) -> list[forms.BoundField]:
        return [field for field in self if "-" not in field.name]

    def changes_the_reading(self) -> bool:
        return bool(set(self.changed_data) - {"skip_refused", "total_is_proof", "may_go_back"})

    def corrections(self) -> Json:
        """The upload's earlier corrections, with these."""
        mapping = {"columns": {}, "statuses": {}} | self.upload.mapping
        for name, fields in ("columns", self.columns()), ("statuses", self.words()):
            changed = [field for field in fields if field.name in self.changed_data]
            mapping[name] |= {field.label: self.cleaned_data[field.name] for field in changed}
        answers = {field.name: self.cleaned_data[field.name] for field in self.options()}
        answers.pop("skip_refused", None)
        return mapping | {"may_go_back": False} | answers

    def _add_choice(self, name: str, label: Any, choices: Any, initial: str) -> None:
        self.fields[name] = forms.ChoiceField(
            label=label, choices=choices, initial=initial, required=name.startswith("word-")
        )
