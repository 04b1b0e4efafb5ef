from datetime import date, timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator, validate_email
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from voiceapp.calls.models import Call
from voiceapp.desk.models import AuditEvent
from voiceapp.desk.privacy import names
from voiceapp.desk.roles import Role

MOST_REPORT_DAYS = 366
RATING_CHOICES = [("good", _("Rated good")), ("bad", _("Rated bad"))]


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    default_validators = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2999, 1, 1))]


class DatesForm(forms.Form):
    first = DayField(label=_("From"), required=False)
    last = DayField(label=_("To"), required=False)

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and first > last:
            raise forms.ValidationError(_("The first day comes after the last."))
        return self.cleaned_data


class PeriodForm(DatesForm):
    """The days of a report: unless told otherwise, the 30 that end today."""

    def clean(self) -> dict[str, Any]:
        period = self.cleaned_data
        last = period["last"] = period.get("last") or timezone.localdate()
        first = period["first"] = period.get("first") or last - timedelta(days=29)
        if (last - first).days >= MOST_REPORT_DAYS:
            raise forms.ValidationError(_("A report covers a year at most."))
        return super().clean()


class SearchForm(DatesForm):
    words = forms.CharField(
        label=_("Search"),
        required=False,
        max_length=200,
        widget=forms.SearchInput(
            {"placeholder": _("Order, customer, phone number or words"), "data-key": "/"}
        ),
    )
    outcome = forms.ChoiceField(
        label=_("Outcome"), required=False, choices=[("", _("Any")), *Call.Outcome.choices]
    )
    rating = forms.TypedChoiceField(
        label=_("Rating"),
        required=False,
        choices=[("", _("Any rating")), *RATING_CHOICES],
        coerce=lambda code: code == "good",
        empty_value=None,
    )
    field_order = ["words", "outcome"]


class OutcomeForm(forms.Form):
    outcome = forms.ChoiceField(
        label=_("Outcome"),
        choices=[each for each in Call.Outcome.choices if each[0] != Call.Outcome.ANSWERED],
    )


class AuditForm(forms.Form):
    username = forms.CharField(
        label=_("Username"), required=False, widget=forms.SearchInput({"data-key": "/"})
    )
    action = forms.ChoiceField(
        label=_("Action"), required=False, choices=[("", _("Any")), *AuditEvent.Action.choices]
    )


class DayHoursForm(forms.Form):
    opens = forms.TimeField(
        label=_("Opens"), required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )
    closes = forms.TimeField(
        label=_("Closes"), required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )

    def clean(self) -> None:
        if not self.errors and list(self.cleaned_data.values()).count(None) == 1:
            raise forms.ValidationError(_("Give both times, or neither for a closed day."))


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        label=_("Role"), choices=Role, coerce=lambda value: Role(int(value)), initial=Role.OPERATOR
    )


class ColleagueForm(RoleForm, UserCreationForm):
    field_order = ["username", "first_name", "last_name", "email", "role"]

    class Meta(UserCreationForm.Meta):
        model = User
        fields = ("username", "first_name", "last_name", "email")


class CustomerForm(forms.Form):
    customer = forms.CharField(
        label=_("Email address, phone number, name or order number"),
        max_length=254,
        widget=forms.SearchInput({"autocomplete": "off", "data-key": "/"}),
    )

    def clean_customer(self) -> str:
        given: str = self.cleaned_data["customer"]
        if "@" in given:
            validate_email(given)
            return given.lower()
        if not names.key(given):
            raise forms.ValidationError(_("Give some letters or digits."))
        return given


class BoardForm(forms.Form):
    call = forms.UUIDField()
