"""A shop's rules, and the sources of its orders."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db import models
from django.http import HttpRequest
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.dates import WEEKDAYS
from django.utils.html import format_html
from django.utils.timesince import timesince
from django.utils.translation import gettext_lazy as _
from unfold import widgets
from unfold.admin import StackedInline, TabularInline
from unfold.decorators import display

from orders.importing.columns import FIELDS
from orders.models import Case, Connection, DeliveryOption, Shop, Source, StatusWord
from orders.store.status_words import learn
from tools.admin.merging import MergingAdmin
from tools.admin.secret_input import SecretInput
from tools.admin.widgets import ByLanguageField
from tools.definitions.credentials import MASK
from tools.fields import is_stored, lost_key_problem

TIME_FORMATS = ["%H:%M:%S", "%H:%M", "%Hh%M", "%Hh", "%I%p", "%I %p", "%I:%M%p", "%I:%M %p"]


class SecretForm(forms.ModelForm):
    """A stored secret can be replaced, and is never shown."""

    secret_field = "secret"
    new_secret = forms.CharField(
        label=_("Signing secret"),
        required=False,
        min_length=8,
        max_length=500,
        widget=SecretInput,
        help_text=_("The same as in the shop's system. Leave it blank to keep the stored one."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "new_secret" in self.fields and is_stored(getattr(self.instance, self.secret_field)):
            self.fields["new_secret"].widget.attrs["placeholder"] = MASK

    def needs_secret(self) -> bool:
        return "kind" in self.fields

    def clean_new_secret(self) -> str:
        if secret := self.cleaned_data["new_secret"]:
            setattr(self.instance, self.secret_field, secret)
        elif self.needs_secret() and not is_stored(getattr(self.instance, self.secret_field)):
            raise forms.ValidationError(_("A webhook needs a secret."))
        return secret


class SecretAdmin(MergingAdmin):
    """Its list and its form say when a webhook is off because its secret cannot be read."""

    form: type[SecretForm] = SecretForm

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        for row in changelist.result_list:
            self._report_lost_key(request, row)
        return changelist

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        if row := kwargs.get("obj"):
            self._report_lost_key(request, row)
        return super().render_change_form(request, context, **kwargs)

    def _report_lost_key(self, request: HttpRequest, row: Any) -> None:
        if problem := lost_key_problem(getattr(row, self.form.secret_field)):
            text = _("The webhook of “%(name)s”: %(problem)s") % {"name": row, "problem": problem}
            messages.error(request, text)


class ShopForm(SecretForm):
    secret_field = "request_secret"
    request_kinds = forms.MultipleChoiceField(
        label=_("Other cases to post"),
        choices=[choice for choice in Case.Kind.choices if choice[0] not in Case.REQUESTS],
        required=False,
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
        help_text=_("A case with no order goes to the first shop that has ticked its kind."),
    )

    def needs_secret(self) -> bool:
        return bool(self.data.get("request_url"))


class WeekdaysField(forms.MultipleChoiceField):
    def prepare_value(self, value: Any) -> list[str]:
        return list(value or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(list(initial or ""), data)

    def clean(self, value: Any) -> str:
        return "".join(sorted(set(super().clean(value))))


class DeliveryOptionForm(forms.ModelForm):
    name_by_language = ByLanguageField(DeliveryOption.name_by_language)
    weekdays = WeekdaysField(
        label=_("Delivery days"),
        choices=WEEKDAYS,
        initial="01234",
        required=False,
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    )

    def clean_max_days(self) -> int:
        if self.cleaned_data["max_days"] < self.cleaned_data.get("min_days", 0):
            raise forms.ValidationError(_("This is less than the fewest days."))
        return self.cleaned_data["max_days"]


class DeliveryOptionInline(StackedInline):
    model = DeliveryOption
    form = DeliveryOptionForm
    formfield_overrides = {models.TimeField: {"input_formats": TIME_FORMATS}}
    extra = 0
    fields = [
        "name",
        "name_by_language",
        ("min_days", "max_days"),
        "weekdays",
        "from_time",
        "until_time",
        "order_by",
    ]


class StatusWordInline(TabularInline):
    model = StatusWord
    extra = 0
    hide_title = True


@admin.register(Shop)
class ShopAdmin(SecretAdmin):
    form = ShopForm
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}
    list_display = ["name", "slug", "return_window_days"]
    prepopulated_fields = {"slug": ["name"]}
    change_form_template = "admin/orders/shop.html"
    inlines = [DeliveryOptionInline, StatusWordInline]
    fieldsets = [
        (None, {"fields": [("name", "slug"), ("return_window_days", "stale_after_hours")]}),
        (
            _("What proves an order"),
            {
                "description": _(
                    "A caller who is not signed in gives its number and one of these."
                ),
                "fields": [
                    "postcode_is_proof",
                    "phone_is_proof",
                    "email_is_proof",
                    "finds_without_number",
                ],
            },
        ),
        (
            _("Changes during the call"),
            {
                "description": _(
                    "In a connected shop, what a signed-in caller may do to an unshipped order "
                    "without waiting for staff."
                ),
                "fields": ["cancels_in_call", "readdresses_in_call"],
            },
        ),
        (
            _("Sending requests to the shop"),
            {"fields": ["request_url", "new_secret", "request_kinds"]},
        ),
    ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """With `?open`, it leads straight to the shop, if there is only one."""
        first = Shop.default()
        if "open" not in request.GET:
            return super().changelist_view(request, extra_context)
        if Shop.objects.filter(is_demo=False).count() > 1:
            return redirect(request.path)
        return redirect("admin:orders_shop_change", first.pk)

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        words = [each for each in formset.save() if isinstance(each, StatusWord)]
        learn(form.instance, {each.word: each.status for each in words})

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """One click must not take a shop's orders and open requests with it."""
        return super().has_delete_permission(request, obj) and not (obj and obj.orders.exists())


@admin.register(Source)
class SourceAdmin(SecretAdmin):
    list_display = ["name", "kind", "shop", "freshness", "fault"]
    list_select_related = ["shop"]

    def get_queryset(self, request: HttpRequest) -> Any:
        """A connected shop has pages of its own."""
        return super().get_queryset(request).filter(connection=None)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        if object_id.isdecimal() and Connection.objects.filter(pk=object_id).exists():
            return redirect("admin:orders_connection_change", object_id)
        return super().change_view(request, object_id, *args, **kwargs)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if not obj:
            return ["name", "shop", "kind", "new_secret"]
        if obj.kind == Source.Kind.FILE:
            return ["name", "shop", "fresh_at", "corrections", "total_is_proof"]
        secret = ["new_secret"] if self.has_change_permission(request, obj) else []
        state = ["fresh_at", "fault", *(["not_applied"] if obj.left_out_warnings() else [])]
        return ["name", "shop", "kind", "address", *secret, *state, "total_is_proof"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fields = ["shop", "kind", "address", "fresh_at", "corrections", "fault", "not_applied"]
        return fields if obj else []

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"shop": Shop.default().pk}

    def formfield_for_choice_field(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        webhooks = [choice for choice in Source.Kind.choices if choice[0] != Source.Kind.FILE]
        return super().formfield_for_choice_field(db_field, request, choices=webhooks, **kwargs)

    def formfield_for_foreignkey(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        shops = Shop.objects.filter(is_demo=False)
        return super().formfield_for_foreignkey(db_field, request, queryset=shops, **kwargs)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> Any:
        messages.success(request, _("Added. Now give its address to the shop's system."))
        return redirect("admin:orders_source_change", obj.pk)

    @display(description=_("latest data"), label={"fresh": "success", "stale": "warning"})
    def freshness(self, source: Source) -> tuple[str, str]:
        if not source.fresh_at:
            return "stale", str(_("none yet"))
        is_stale = source.shop.is_stale(source.fresh_at)
        age = _("%(age)s ago") % {"age": timesince(source.fresh_at, depth=1)}
        return "stale" if is_stale else "fresh", age

    @display(description=_("address to post to"))
    def address(self, source: Source) -> str:
        box = render_to_string("admin/copy.html", {"text": source.webhook_address})
        hint = "" if settings.PUBLIC_URL else _("Put this server's public address before it.")
        return format_html("{}{}", box, hint)

    @display(description=_("orders left out"))
    def not_applied(self, source: Source) -> str:
        return "\n".join(source.left_out_warnings())

    @display(description=_("corrected columns"))
    def corrections(self, source: Source) -> str:
        columns = source.mapping.get("columns", {}).items()
        return ", ".join(f"{t}: {FIELDS.get(f, _('Not used'))}" for t, f in columns) or "-"
