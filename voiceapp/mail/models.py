import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from orders.models import Case, CaseEvent, Order


class Email(models.Model):
    """One message to one address. It is erased with its case or its order.

    `voiceapp.mail.sending` has the rules of its states.
    """

    class Kind(models.TextChoices):
        RECEIPT = "receipt", _("Receipt")
        REPLY = "reply", _("Reply")
        TRACKING = "tracking", _("Tracking link")
        URGENT = "urgent", _("Alert of an urgent case")
        OVERDUE = "overdue", _("List of overdue cases")
        TEST = "test", _("Test email")

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting to be sent")
        SENDING = "sending", _("Being sent")
        SENT = "sent", pgettext_lazy("email", "Sent")
        FAILED = "failed", _("Not sent")
        UNKNOWN = "unknown", _("May not have been sent")
        WITHHELD = "withheld", _("Not sent: too many emails to this address")

    TO_CUSTOMERS = (Kind.RECEIPT, Kind.REPLY, Kind.TRACKING)
    GIVEN_UP = (State.FAILED, State.UNKNOWN)

    uid = models.UUIDField(default=uuid.uuid4, editable=False)  # in its Message-ID
    kind = models.CharField(max_length=8, choices=Kind)
    occasion = models.CharField(max_length=100)  # an address gets one of a kind for each
    to = models.EmailField()
    subject = models.TextField()
    body = models.TextField()
    case = models.ForeignKey(Case, models.CASCADE, null=True, related_name="emails")
    reply = models.OneToOneField(CaseEvent, models.CASCADE, null=True, related_name="email")
    order = models.ForeignKey(Order, models.CASCADE, null=True, related_name="emails")
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    fault = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    due_at = models.DateTimeField(default=timezone.now)  # of its next attempt

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["occasion", "kind", "to"], name="one_email_an_occasion")
        ]
        indexes = [
            models.Index(fields=["state", "due_at"]),
            models.Index(fields=["to", "created_at"]),
        ]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def is_given_up(self) -> bool:
        return self.state in self.GIVEN_UP


class Subscription(models.Model):
    """What a member of staff has chosen to be emailed. With none, an admin gets everything."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="subscription"
    )
    urgent = models.BooleanField(_("Each urgent case, at once"), default=False)
    overdue = models.BooleanField(_("Overdue cases, once a day"), default=False)
    language = models.CharField(_("language"), max_length=8, default=settings.LANGUAGE_CODE)

    def __str__(self) -> str:
        return str(self.user)
