from datetime import datetime

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.emails import mailbox
from orders.models.shop import Shop, Source, Status

UNSENT = (Status.PENDING, Status.PROCESSING, Status.ON_HOLD, Status.READY_TO_COLLECT)
ON_THE_WAY = (Status.PARTLY_SHIPPED, Status.SHIPPED, Status.OUT_FOR_DELIVERY)
SENT = (*ON_THE_WAY, Status.DELIVERED)
TAKEN_OFF = (Status.CANCELLED, Status.REFUNDED)  # of one item, while the others go on
# What the status of some items says of their parcel, where the order's own status cannot.
PARCEL_STATES: dict[str, str] = {
    Status.OUT_FOR_DELIVERY: "out_for_delivery",
    Status.DELIVERED: "delivered",
}


class Customer(models.Model):
    email = models.EmailField(_("email address"), unique=True)  # in lower case
    name = models.CharField(_("name"), max_length=200, blank=True)

    class Meta:
        verbose_name = _("customer")
        verbose_name_plural = _("customers")

    def __str__(self) -> str:
        return self.email


class Order(models.Model):
    """Our copy of a shop's order. Only `orders.writing` writes it."""

    shop = models.ForeignKey(
        Shop, models.CASCADE, verbose_name=_("shop"), related_name="orders", db_index=False
    )
    source = models.ForeignKey(
        Source, models.SET_NULL, verbose_name=_("source"), null=True, db_index=False
    )
    number = models.CharField(_("number"), max_length=64)  # as the shop writes it
    key = models.CharField(max_length=64)  # see `orders.numbers` for these two
    core = models.CharField(max_length=64)
    external_id = models.CharField(_("id in the shop's system"), max_length=64, blank=True)
    status = models.CharField(_("status"), max_length=16, choices=Status)
    status_word = models.CharField(_("the shop's word for it"), max_length=100, blank=True)
    customer = models.ForeignKey(
        Customer,
        models.CASCADE,
        verbose_name=_("customer"),
        to_field="email",
        db_column="email",
        db_index=False,
        null=True,
        related_name="orders",
    )
    name = models.CharField(_("name"), max_length=200, blank=True)
    phone = models.CharField(_("phone"), max_length=64, blank=True)
    address = models.CharField(_("address"), max_length=500, blank=True)
    postcode = models.CharField(_("postcode"), max_length=32, blank=True)
    total = models.DecimalField(_("total"), max_digits=15, decimal_places=3, null=True)
    currency = models.CharField(_("currency"), max_length=3, blank=True)
    placed_at = models.DateTimeField(_("placed"), null=True)
    expected_on = models.DateField(_("expected"), null=True)
    updated_at = models.DateTimeField(_("changed in the shop"), null=True)
    as_of = models.DateTimeField(_("as of"))  # when its file was exported, or its webhook came
    former = models.JSONField(null=True, editable=False)  # see `orders.store.changes`
    # The latest time that a call had it read again from a connected shop.
    reread_asked_at = models.DateTimeField(null=True, editable=False)
    reread_ended_at = models.DateTimeField(null=True, editable=False)

    unconfirmed_since: datetime | None = None  # set, and not stored, if that did not work in time

    class Meta:
        constraints = [models.UniqueConstraint(fields=["shop", "key"], name="one_order_a_number")]
        indexes = [
            models.Index(fields=["core"]),
            models.Index(fields=["customer"]),
            models.Index(fields=["external_id"]),
            models.Index(fields=["placed_at"]),
        ]
        verbose_name = _("order")
        verbose_name_plural = _("orders")

    def __str__(self) -> str:
        return self.number

    @property
    def email(self) -> str:
        return mailbox(self.customer_id or "")

    @property
    def stale_since(self) -> datetime | None:
        """When this was last known to be right, if that is too long ago."""
        if self.unconfirmed_since:
            return self.unconfirmed_since
        known_at = self.as_of
        if self.source and (until := self.source.would_have_told_until(self.placed_at)):
            known_at = max(known_at, until)
        return known_at if self.shop.is_stale(known_at) else None


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    title = models.CharField(_("item"), max_length=500, blank=True)
    quantity = models.PositiveIntegerField(_("quantity"))
    sku = models.CharField(_("SKU"), max_length=100, blank=True)
    price = models.DecimalField(_("unit price"), max_digits=15, decimal_places=3, null=True)
    taken_off = models.PositiveIntegerField(_("taken off"), default=0)  # not in the quantity
    is_refunded = models.BooleanField(_("refunded"), default=False)  # those units

    class Meta:
        ordering = ["pk"]
        verbose_name = _("item")
        verbose_name_plural = _("items")

    def __str__(self) -> str:
        return self.title or self.sku


class Shipment(models.Model):
    """One parcel. A blank status means that the source only gave the order's."""

    class State(models.TextChoices):
        PENDING = "pending", _("Not sent yet")
        LABEL_MADE = "label_made", _("Label made")  # the carrier has not scanned it
        SHIPPED = "shipped", _("Shipped")
        DELAYED = "delayed", _("Delayed")
        OUT_FOR_DELIVERY = "out_for_delivery", _("Out for delivery")
        FAILED = "failed", _("Delivery failed")
        READY_FOR_PICKUP = "ready_for_pickup", _("Ready for pick-up")
        DELIVERED = "delivered", _("Delivered")
        CANCELLED = "cancelled", _("Cancelled")

    order = models.ForeignKey(Order, models.CASCADE, related_name="shipments")
    carrier = models.CharField(_("carrier"), max_length=100, blank=True)
    tracking_number = models.CharField(_("tracking number"), max_length=200, blank=True)
    status = models.CharField(_("status"), max_length=16, choices=State, blank=True)
    shipped_at = models.DateTimeField(_("shipped"), null=True)
    expected_on = models.DateField(_("expected"), null=True)
    delivered_at = models.DateTimeField(_("delivered"), null=True)
    quantity = models.PositiveIntegerField(_("items in it"), null=True)
    external_id = models.CharField(max_length=64, blank=True)
    updated_at = models.DateTimeField(null=True)
    # [{"title": ..., "quantity": ...}], empty if the source does not say.
    contents = models.JSONField(_("contents"), default=list)
    pickup_point = models.CharField(_("pick-up point"), max_length=200, blank=True)
    tracking_url = models.CharField(_("tracking link"), max_length=500, blank=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["tracking_number"])]
        verbose_name = _("shipment")
        verbose_name_plural = _("shipments")

    def __str__(self) -> str:
        return f"{self.carrier} {self.tracking_number}".strip()


class Refund(models.Model):
    """Money that has gone back to the customer. A pending or failed refund is not one."""

    order = models.ForeignKey(Order, models.CASCADE, related_name="refunds")
    amount = models.DecimalField(_("amount"), max_digits=15, decimal_places=3, null=True)
    at = models.DateTimeField(_("date"), null=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("refund")
        verbose_name_plural = _("refunds")

    def __str__(self) -> str:
        return str(self._meta.verbose_name)


class StatusChange(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="history")
    status = models.CharField(_("status"), max_length=16, choices=Status)
    at = models.DateTimeField(_("as of"))

    class Meta:
        ordering = ["pk"]
        verbose_name = _("status change")
        verbose_name_plural = _("status history")

    def __str__(self) -> str:
        return self.get_status_display()


class EarlyUpdate(models.Model):
    """News of a parcel that came before its order did, kept until the order comes."""

    shop = models.ForeignKey(Shop, models.CASCADE, related_name="+")
    key = models.CharField(max_length=64, db_index=True)
    record = models.JSONField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.key
