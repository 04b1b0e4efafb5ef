from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models.order import Order


class Enquiry(models.Model):
    """A call has shown that an order is its caller's, by a proof or by being signed in."""

    call_id = models.CharField(max_length=64)
    order = models.ForeignKey(Order, models.CASCADE, related_name="enquiries")
    at = models.DateTimeField(default=timezone.now, db_index=True)  # when it last asked

    class Meta:
        constraints = [models.UniqueConstraint(fields=["call_id", "order"], name="one_enquiry")]
        verbose_name = _("enquiry")
        verbose_name_plural = _("enquiries")

    def __str__(self) -> str:
        return self.call_id


class Miss(models.Model):
    """A wrong proof or, with no `guess`, a number that a signed-in caller has no order for."""

    call_id = models.CharField(max_length=64, db_index=True)
    core = models.CharField(max_length=64, db_index=True)  # a keyed hash of the number asked for
    address = models.CharField(max_length=64, db_index=True)  # a keyed hash
    guess = models.CharField(max_length=64, blank=True)  # a keyed hash of the number and proof
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.call_id


class Erasure(models.Model):
    """The hash of an erased email address or order, so that an old export cannot bring it back."""

    digest = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.digest
