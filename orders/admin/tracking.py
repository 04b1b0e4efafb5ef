"""Setting up the tracking service."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from orders.models import TrackingService
from orders.tracking.aftership import AfterShip, TrackingError
from tools.admin.merging import MergingAdmin
from tools.admin.secret_input import SecretInput


class TrackingForm(forms.ModelForm):
    new_key = forms.RegexField(
        r"^[!-~]+$",
        label=_("API key"),
        required=False,
        strip=True,
        max_length=500,
        widget=SecretInput,
        error_messages={"invalid": _("A key has no spaces or accents. Copy it again.")},
        help_text=_("It must be allowed to read and write trackings. A stored key is never shown."),
    )

    def clean(self) -> None:
        if self.errors:
            return
        # The stored key must not be sent to an address that its owner never saw.
        stored = "" if "url" in self.changed_data else self.instance.key
        if not (key := self.cleaned_data["new_key"] or stored):
            raise forms.ValidationError({"new_key": _("Type the key.")})
        try:
            AfterShip(TrackingService(key=key, url=self.cleaned_data["url"])).check_key()
        except TrackingError as error:
            raise forms.ValidationError(str(error)) from None
        self.instance.key, self.instance.fault = key, ""


@admin.register(TrackingService)
class TrackingAdmin(MergingAdmin):
    form = TrackingForm
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}
    list_display = ["name", "fault"]
    readonly_fields = ["fault"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        about = _(
            "With an AfterShip key, callers can hear their parcel's last scan, its estimate and "
            "its pick-up point. Each parcel that is asked about counts against your plan there."
        )
        key = ["new_key"] if not obj or self.has_change_permission(request, obj) else []
        fault = ["fault"] if obj and obj.fault else []
        return [(None, {"description": about, "fields": [*key, "url", *fault]})]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not TrackingService.objects.exists()

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        context["show_save_and_add_another"] = False
        return super().render_change_form(request, context, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        messages.success(request, _("The key works. Agents ask the carrier with track_parcel."))
