import uuid

from django.conf import settings
from django.contrib import admin
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models.order import Order


class Case(models.Model):
    """Whatever a call leaves for staff. It needs no order, and no proof."""

    class Kind(models.TextChoices):
        CANCELLATION = "cancellation", _("Cancellation")
        ADDRESS_CHANGE = "address_change", _("Address change")
        RETURN = "return", _("Return")
        EXCHANGE = "exchange", _("Exchange")
        ORDER_EDIT = "order_edit", _("Change to an order")
        DELIVERY_PROBLEM = "delivery_problem", _("Delivery problem")
        ITEM_PROBLEM = "item_problem", _("Problem with an item")
        PAYMENT = "payment", _("Payment")
        INVOICE = "invoice", _("Invoice")
        DATA_REQUEST = "data_request", _("Personal data request")
        CALLBACK = "callback", _("Callback")
        QUESTION = "question", _("Question")
        OUTCOME_UNKNOWN = "outcome_unknown", _("Outcome unknown")

    class State(models.TextChoices):
        OPEN = "open", _("Open")
        DONE = "done", _("Done")
        DECLINED = "declined", _("Declined")

    class Sending(models.TextChoices):
        NONE = "", _("Not set up")
        PENDING = "pending", _("Waiting to be sent")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Given up")

    # Every shop's webhook gets these.
    REQUESTS = (Kind.CANCELLATION, Kind.ADDRESS_CHANGE, Kind.RETURN)
    # Only its call says what one of these is about, so the two are kept and erased together.
    NEEDING_THEIR_CALL = (Kind.CALLBACK, Kind.OUTCOME_UNKNOWN)
    # The agent says nothing of these, to anyone.
    UNTOLD = (Kind.DATA_REQUEST, Kind.OUTCOME_UNKNOWN)

    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)  # given to the shop
    order = models.ForeignKey(
        Order, models.CASCADE, verbose_name=_("order"), null=True, blank=True, related_name="cases"
    )
    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    first_kind = models.CharField(max_length=16, blank=True, editable=False)  # if staff changed it
    items = models.JSONField(_("items"), default=list, blank=True)  # titles
    words = models.TextField(_("caller’s words"), blank=True)  # masked
    detail = models.TextField(_("detail"), blank=True)  # a new address, a reason or a tool's name
    name = models.TextField(_("name"), blank=True)
    contact = models.TextField(_("contact"), blank=True)  # as given for this case, so not masked
    urgent = models.BooleanField(_("urgent"), default=False)
    identity_confirmed = models.BooleanField(_("identity confirmed"), default=False)
    state = models.CharField(_("state"), max_length=8, choices=State, default=State.OPEN)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        verbose_name=_("owner"),
        null=True,
        blank=True,
        related_name="cases",
    )
    due_at = models.DateTimeField(_("due"), null=True, blank=True)
    outcome = models.TextField(_("outcome for the customer"), blank=True)  # told once it is closed
    revision = models.PositiveIntegerField(default=0, editable=False)  # to spot an outdated page
    call_id = models.CharField(_("call"), max_length=64, blank=True, db_index=True)
    run_id = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(_("filed"), default=timezone.now)
    withdrawn_at = models.DateTimeField(
        null=True, editable=False
    )  # by a caller, for staff to judge
    closed_at = models.DateTimeField(_("closed"), null=True, blank=True)
    sending = models.CharField(_("sent to the shop"), max_length=8, choices=Sending, blank=True)
    attempts = models.PositiveSmallIntegerField(_("attempts"), default=0)
    send_at = models.DateTimeField(_("next attempt"), null=True, blank=True, db_index=True)
    fault = models.CharField(_("latest fault"), max_length=300, blank=True)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["run_id", "kind"], condition=~models.Q(run_id=""), name="one_case_a_run"
            )
        ]
        indexes = [
            # All that the inbox filters and sorts by, so that it reads no row but those it shows.
            models.Index(fields=["state", "created_at", "urgent", "due_at", "kind", "owner"]),
            models.Index(fields=["closed_at", "id"]),
            models.Index(fields=["kind", "run_id"]),
        ]
        verbose_name = _("case")
        verbose_name_plural = _("cases")

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.order or ''}".strip()

    @staticmethod
    def about(kind: str) -> models.Q:
        """A caller's problem is still the same after staff have given its case another kind."""
        return models.Q(kind=kind) | models.Q(first_kind=kind) & ~models.Q(kind__in=Case.UNTOLD)

    def is_about(self, kind: str) -> bool:
        was = self.first_kind if self.kind not in self.UNTOLD else ""
        return kind in (self.kind, was or self.kind)

    @property
    def is_overdue(self) -> bool:
        return self.state == self.State.OPEN and bool(self.due_at and self.due_at < timezone.now())

    @property
    def can_be_told(self) -> bool:
        """Only an order shows that a later caller is the same customer."""
        return bool(self.order_id) and self.kind not in self.UNTOLD

    @property
    @admin.display(description=_("caller"))
    def identity(self) -> str:
        """To be shown wherever the case is."""
        return str(_("signed in") if self.identity_confirmed else _("identity not confirmed"))


class CaseEvent(models.Model):
    """One entry in a case's history. The agent never tells any of it."""

    class Kind(models.TextChoices):
        NOTE = "note"
        REPLY = "reply"  # emailed to the customer
        CHANGE = "change"
        UNDO = "undo"
        CALL = "call"  # a later one, about the same problem

    case = models.ForeignKey(Case, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=8, choices=Kind)
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField(blank=True)  # a note, a reply, or a caller's masked words
    changes = models.JSONField(default=dict, encoder=DjangoJSONEncoder)  # field: [before, after]
    call_id = models.CharField(max_length=64, blank=True, db_index=True)
    contact = models.TextField(blank=True)  # as given in that call
    identity_confirmed = models.BooleanField(default=False)  # in that call
    # The case that the call had filed before it was joined to this one. An alert links to it.
    former_case_id = models.PositiveBigIntegerField(null=True, editable=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.case}: {self.kind}"
