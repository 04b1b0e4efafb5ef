from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models.shop import Source
from tools.fields import EncryptedTextField

OVERDUE = timedelta(minutes=10)


class Connection(Source):
    """A source that we read ourselves, through the API of a Shopify or WooCommerce shop."""

    class State(models.TextChoices):
        OFF = "off", _("Off")
        FAILING = "failing", _("Failing")
        STALE = "stale", _("Stale")  # nothing has come to read it
        LOADING = "loading", _("Loading")
        UP_TO_DATE = "up_to_date", _("Up to date")

    url = models.URLField(_("address"), max_length=500)
    client_id = EncryptedTextField(blank=True)  # WooCommerce's consumer key
    client_secret = EncryptedTextField(blank=True)  # and its consumer secret
    access_token = EncryptedTextField(blank=True)  # Shopify's
    token_expires_at = models.DateTimeField(null=True, editable=False)  # None for a lasting one
    is_on = models.BooleanField(
        _("on"), default=True, help_text=_("While it is off, we ask the shop nothing.")
    )
    language = models.CharField(max_length=10, blank=True, editable=False)  # of its messages

    # What the latest check found.
    checked_at = models.DateTimeField(null=True, editable=False)
    order_count = models.PositiveIntegerField(null=True, editable=False)
    visible_days = models.PositiveSmallIntegerField(null=True, editable=False)  # None for all
    withheld = models.JSONField(default=list, editable=False)  # fields of customer data
    warnings = models.JSONField(default=list, editable=False)
    has_webhooks = models.BooleanField(default=False, editable=False)
    subscription_fault = models.TextField(blank=True, editable=False)
    quirks = models.JSONField(default=dict, editable=False)  # how this host must be spoken to

    # How far the reading has come. See `orders.sources.polling`.
    position = models.JSONField(null=True, editable=False)
    backfill_position = models.JSONField(null=True, editable=False)
    backfill_until = models.DateTimeField(null=True, editable=False)
    rechecked_pk = models.BigIntegerField(default=0, editable=False)
    synced_at = models.DateTimeField(_("last read"), null=True, editable=False)
    unreadable = models.JSONField(default=dict, editable=False)  # reasons, by the shop's order id

    due_at = models.DateTimeField(default=timezone.now, editable=False)
    worked_at = models.DateTimeField(null=True, editable=False)  # the lease of whoever is reading
    failures = models.PositiveIntegerField(default=0, editable=False)  # in a row
    sync_fault = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("connected shop")
        verbose_name_plural = _("connected shops")

    @property
    def is_loading(self) -> bool:
        return not self.synced_at or self.backfill_position is not None

    @property
    def state(self) -> State:
        if not self.is_on:
            return self.State.OFF
        if self.sync_fault:
            return self.State.FAILING
        if max(self.due_at, self.worked_at or self.due_at) < timezone.now() - OVERDUE:
            return self.State.STALE
        return self.State.LOADING if self.is_loading else self.State.UP_TO_DATE

    def orders_read(self) -> int:
        return self.shop.orders.filter(source=self).count()

    def all_warnings(self) -> list[str]:
        no_webhooks = _("There are no webhooks, so a change waits for the next poll. %(cause)s")
        left_out = _("The order with id %(id)s was left out: %(reason)s")
        return [
            *self.warnings,
            *(
                [no_webhooks % {"cause": self.subscription_fault}]
                if self.subscription_fault
                else []
            ),
            *(left_out % {"id": key, "reason": why} for key, why in self.unreadable.items()),
            *self.left_out_warnings(),
        ]

    def can_see(self, placed_at: datetime | None) -> bool:
        """Whether the shop still shows us an order of this age, with a day's margin."""
        if self.visible_days is None:
            return True
        oldest = timezone.now() - timedelta(days=self.visible_days - 1)
        return placed_at is not None and placed_at > oldest

    def note(self, **values: object) -> None:
        """Set and store just these fields, as several processes write to one connection."""
        for name, value in values.items():
            setattr(self, name, value)
        if self.pk:
            Connection.objects.filter(pk=self.pk).update(**values)
