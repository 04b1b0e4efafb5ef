from datetime import UTC, datetime
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from orders import numbers
from orders.cases import handling
from orders.models import Case, CaseEvent, Order
from orders.speech.refusals import with_shop
from voiceapp.desk.roles import staff
from voiceapp.mail import customers

MOST_OUTCOME_CHARS = 400  # it is read aloud
MOST_NOTE_CHARS = MOST_REPLY_CHARS = 5000
CLOSED = (Case.State.DONE, Case.State.DECLINED)


class OwnerField(forms.ModelChoiceField):
    def label_from_instance(self, user: Any) -> str:
        return user.get_full_name() or user.get_username()


class FilterForm(forms.Form):
    kind = forms.ChoiceField(
        label=_("Kind"), required=False, choices=[("", _("All")), *Case.Kind.choices]
    )
    owner = OwnerField(staff(), label=_("Owner"), required=False, empty_label=_("All"))
    unowned = forms.BooleanField(label=_("No owner"), required=False)

    def conditions(self) -> dict[str, Any]:
        """Those that are given and valid."""
        self.is_valid()
        given = {name: value for name, value in self.cleaned_data.items() if value}
        return given | {"owner": None} if given.pop("unowned", False) else given


class CaseForm(forms.Form):
    """The inbox posts only some of these fields, and the others are left as they are."""

    revision = forms.IntegerField(required=False, widget=forms.HiddenInput)
    state = forms.ChoiceField(choices=Case.State, required=False)
    kind = forms.ChoiceField(label=_("Kind"), required=False)
    owner = OwnerField(staff(), label=_("Owner"), required=False, empty_label=_("No owner"))
    urgent = forms.TypedChoiceField(
        label=_("Priority"),
        required=False,
        choices=[(False, _("Normal")), (True, capfirst(_("urgent")))],
        coerce=lambda value: value == "True",
    )
    due_at = forms.DateTimeField(
        label=_("Due"),
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
        validators=[
            MinValueValidator(datetime(2000, 1, 1, tzinfo=UTC)),
            MaxValueValidator(datetime(2999, 1, 1, tzinfo=UTC)),
        ],
    )
    order = forms.CharField(label=_("Order number"), required=False, max_length=254)
    note = forms.CharField(
        label=_("Note for colleagues"),
        required=False,
        max_length=MOST_NOTE_CHARS,
        widget=forms.Textarea({"rows": 2, "data-key": "/"}),
    )
    outcome = forms.CharField(
        label=_("Outcome for the customer"),
        required=False,
        max_length=MOST_OUTCOME_CHARS,
        widget=forms.Textarea({"rows": 2}),
    )
    reply = forms.CharField(
        label=_("Reply by email"),
        required=False,
        max_length=MOST_REPLY_CHARS,
        widget=forms.Textarea({"rows": 4}),
    )
    emails_outcome = forms.BooleanField(
        label=_("If there is no reply, email the outcome when I close the case"),
        required=False,
        initial=True,
    )

    def __init__(self, case: Case, data: Any = None, **typed: Any) -> None:
        stored = {name: case.serializable_value(name) for name in handling.CHANGEABLE}
        super().__init__(data, initial=stored | typed | {"revision": case.revision})
        self.case, self.recipient = case, customers.recipient(case)
        kind: Any = self.fields["kind"]
        kind.disabled = handling.has_fixed_kind(case)
        kind.choices = [
            each for each in Case.Kind.choices if kind.disabled or each[0] != "outcome_unknown"
        ]

    @property
    def takes_an_order(self) -> bool:
        return not self.case.order_id and self.case.kind not in Case.UNTOLD

    def clean_order(self) -> Order | None:
        """Where shops share a number, it is given with its shop's name: "1042 (Paris)"."""
        if not (self.takes_an_order and (given := self.cleaned_data["order"])):
            return None
        number = given.partition(" (")[0]
        alike = Order.objects.filter(core=numbers.core(number)).select_related("shop")
        orders = [each for each in alike if numbers.fits(number, each.number)]
        orders = [each for each in orders if given in (each.number, with_shop(each))] or orders
        if not orders:
            raise forms.ValidationError(_("No order has that number."))
        if orders[1:]:
            message = _("Several orders have that number. Type one of these: %(orders)s")
            raise forms.ValidationError(message % {"orders": ", ".join(map(with_shop, orders))})
        return orders[0]

    def clean_reply(self) -> str:
        if self.cleaned_data["reply"] and not self.recipient:
            raise forms.ValidationError(_("This customer cannot be emailed."))
        return self.cleaned_data["reply"]

    @transaction.atomic
    def save(self, by: User) -> None:
        """It may raise `handling.Outdated`."""
        given = self.cleaned_data
        values = {name: given[name] for name in handling.CHANGEABLE if name in self.data}
        for name in ("state", "kind", "urgent"):  # which cannot be blank
            if values.get(name) == "":
                del values[name]
        # Whoever closes a case that nobody owns is the one who dealt with it.
        if values.get("state") in CLOSED:
            values["owner"] = values.get("owner", self.case.owner) or by
        if order := given["order"]:
            call = customers.call_of(self.case.call_id)
            is_theirs = bool(call and call.email and call.email.lower() == order.email)
            values |= {"order": order, "identity_confirmed": is_theirs}
        revision, to, text = given["revision"], self.recipient, self._reply()
        if to and text and (reply := handling.add_reply(self.case, text, by, revision)):
            customers.send_reply(reply, to)
            revision = self.case.revision
        handling.change_case(self.case, by=by, revision=revision, **values)
        handling.add_note(self.case, given["note"], by)

    def replies(self) -> QuerySet[CaseEvent]:
        return self.case.events.filter(kind=CaseEvent.Kind.REPLY)

    def _reply(self) -> str:
        given = self.cleaned_data
        is_closing = given["state"] in CLOSED and self.case.state == Case.State.OPEN
        outcome = given["outcome"] if is_closing and given["emails_outcome"] else ""
        # A case may be closed again after an undo.
        is_sent = outcome.split() in (each.text.split() for each in self.replies())
        return given["reply"] or ("" if is_sent else outcome)
