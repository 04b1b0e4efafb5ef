import uuid

from django.conf import settings
from django.contrib import admin
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models.order import Order


class OrderRequest(models.Model):
    """A change that a caller asked for. Staff make it in the shop's own system."""

    class Kind(models.TextChoices):
        CANCELLATION = "cancellation", _("Cancellation")
        ADDRESS_CHANGE = "address_change", _("Address change")
        RETURN = "return", _("Return")

    class State(models.TextChoices):
        OPEN = "open", _("Open")
        DONE = "done", _("Done")
        DECLINED = "declined", _("Declined")

    class Sending(models.TextChoices):
        NONE = "", _("Not set up")
        PENDING = "pending", _("Waiting to be sent")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Given up")

    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)  # given to the shop
    order = models.ForeignKey(
        Order, models.CASCADE, verbose_name=_("order"), related_name="requests"
    )
    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    detail = models.TextField(_("new address or reason"), blank=True)
    identity_confirmed = models.BooleanField(_("identity confirmed"), default=False)
    state = models.CharField(_("state"), max_length=8, choices=State, default=State.OPEN)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        verbose_name=_("owner"),
        null=True,
        blank=True,
        related_name="order_requests",
    )
    call_id = models.CharField(_("call"), max_length=64, blank=True, db_index=True)
    run_id = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(_("filed"), default=timezone.now)
    closed_at = models.DateTimeField(_("closed"), null=True, blank=True)
    sending = models.CharField(_("sent to the shop"), max_length=8, choices=Sending, blank=True)
    attempts = models.PositiveSmallIntegerField(_("attempts"), default=0)
    send_at = models.DateTimeField(_("next attempt"), null=True, blank=True, db_index=True)
    fault = models.CharField(_("latest fault"), max_length=300, blank=True)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["run_id"], condition=~models.Q(run_id=""), name="one_request_a_run"
            )
        ]
        indexes = [models.Index(fields=["state", "created_at"])]
        verbose_name = _("request")
        verbose_name_plural = _("requests")

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.order}"

    @property
    @admin.display(description=_("caller"))
    def identity(self) -> str:
        """To be shown wherever the request is."""
        return str(_("signed in") if self.identity_confirmed else _("identity not confirmed"))
