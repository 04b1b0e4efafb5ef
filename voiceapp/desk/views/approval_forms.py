"""What staff can correct before a case is carried out. A form's `details` go to its action."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from orders import addresses
from orders.models import Approval, Case
from orders.sources.base import ShopError
from orders.sources.shop_order import ShopOrder
from orders.speech.dates import language
from orders.wording import items
from tools.registry import Json


class ActionForm(forms.Form):
    """Making one may read the shop, and so raise `ShopError`."""

    def __init__(self, data: Any, case: Case, order: ShopOrder) -> None:
        super().__init__(data, label_suffix="")
        self.prepare(case, order)

    def prepare(self, case: Case, order: ShopOrder) -> None:
        raise NotImplementedError

    @property
    def details(self) -> Json:
        return self.cleaned_data


class CancelForm(ActionForm):
    refund = forms.BooleanField(
        label=_("Refund what was paid, to the original payment method"),
        initial=True,
        required=False,
    )
    restock = forms.BooleanField(
        label=_("Put the items back in stock"), initial=True, required=False
    )
    notify = forms.BooleanField(label=_("Email the customer"), initial=True, required=False)

    def prepare(self, case: Case, order: ShopOrder) -> None:
        if not order.refunds:
            self.fields.clear()


class AddressForm(ActionForm):
    first_name = forms.CharField(label=_("first name"), max_length=100, required=False)
    last_name = forms.CharField(label=_("last name"), max_length=100)
    company = forms.CharField(label=_("Company"), max_length=200, required=False)
    street = forms.CharField(label=_("Street"), max_length=200)
    street_2 = forms.CharField(label=_("Second line"), max_length=200, required=False)
    town = forms.CharField(label=_("Town"), max_length=100)
    postcode = forms.CharField(label=_("postcode"), max_length=20, required=False)
    region = forms.CharField(label=_("State or province code"), max_length=10, required=False)
    country = forms.ChoiceField(label=_("Country"))

    def prepare(self, case: Case, order: ShopOrder) -> None:
        self.old = order.address()
        self.initial = asdict(addresses.parse(case.detail, self.old))
        by_name = sorted(addresses.countries(language()).items(), key=lambda each: each[1])
        self.fields["country"] = forms.ChoiceField(label=_("Country"), choices=[("", ""), *by_name])

    def clean_region(self) -> str:
        return self.cleaned_data["region"].upper()

    def clean(self) -> None:
        new = addresses.Address(**self.cleaned_data)
        if new.lacks_region:
            self.add_error("region", _("This country needs one, such as NY or ON."))
        if self.old.postcode and new.country == self.old.country and not new.postcode:
            self.add_error("postcode", forms.Field.default_error_messages["required"])


class ReturnForm(ActionForm):
    def prepare(self, case: Case, order: ShopOrder) -> None:
        if not (lines := order.returnable()):
            raise ShopError(str(_("The shop has nothing in this order that can be returned.")))
        titles = list(dict.fromkeys(line.title for line in lines))
        asked = case.items or (titles if len(titles) == 1 else [])
        counts = items.choose(titles, case.words).counts
        for line in lines:
            quantity = min(counts.get(line.title, line.quantity), line.quantity)
            if line.title in counts:  # the rest may be in another parcel
                counts[line.title] -= quantity
            self.fields[line.id] = forms.IntegerField(
                label=_("%(title)s (up to %(count)d)")
                % {"title": line.title, "count": line.quantity},
                min_value=0,
                max_value=line.quantity,
                initial=quantity if line.title in asked else 0,
            )

    def clean(self) -> None:
        if not (self.errors or self.details):
            raise forms.ValidationError(_("Choose at least one item."))

    @property
    def details(self) -> Json:
        return {line_id: quantity for line_id, quantity in self.cleaned_data.items() if quantity}


class NoteForm(ActionForm):
    text = forms.CharField(label=_("Note"), max_length=2000, widget=forms.Textarea({"rows": 5}))

    def prepare(self, case: Case, order: ShopOrder) -> None:
        detail = "" if case.detail in case.words else case.detail
        words = f"“{case.words[:1200]}”" if case.words else ""
        lines = [f"{case.get_kind_display()} ({case.identity})", " · ".join(case.items), detail]
        self.initial = {"text": "\n".join(filter(None, [*lines, words]))[:2000]}


FORMS: dict[str, type[ActionForm]] = {
    Approval.Action.CANCEL: CancelForm,
    Approval.Action.READDRESS: AddressForm,
    Approval.Action.RETURN: ReturnForm,
    Approval.Action.NOTE: NoteForm,
}
