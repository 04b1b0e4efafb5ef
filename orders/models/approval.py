from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models.case import Case
from orders.models.order import Order


class Approval(models.Model):
    """Leave to carry out a case in the shop's system, and what came of it.

    `orders.cases.approving` has the rules of its states.
    """

    class Action(models.TextChoices):
        CANCEL = "cancel"
        READDRESS = "readdress"
        RETURN = "return"
        NOTE = "note"

    class State(models.TextChoices):
        WAITING = "waiting", _("Being sent to the shop")
        SENT = "sent", _("Waiting for the shop to confirm")
        DONE = "done", _("Confirmed by the shop")
        REFUSED = "refused", _("Not done in the shop")
        UNKNOWN = "unknown", _("Outcome unknown")

    UNDER_WAY = (State.WAITING, State.SENT)

    case = models.ForeignKey(Case, models.CASCADE, related_name="approvals")
    order = models.ForeignKey(Order, models.CASCADE, related_name="+")  # the case's
    action = models.CharField(max_length=12, choices=Action)
    details = models.JSONField(default=dict)  # what the action is to send
    approved_by = models.CharField(max_length=150, blank=True)  # blank for the caller themselves
    language = models.CharField(max_length=10)  # of `reason`
    state = models.CharField(max_length=8, choices=State, default=State.WAITING, db_index=True)
    reason = models.TextField(blank=True)  # why it is refused or unknown
    job = models.CharField(max_length=200, blank=True)  # the shop's id for work that it does later
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["case"], condition=~models.Q(state="refused"), name="one_approval_a_case"
            ),
            models.UniqueConstraint(
                fields=["order"],
                condition=models.Q(state__in=["waiting", "sent"]),
                name="one_change_to_an_order_at_a_time",
            ),
        ]

    def __str__(self) -> str:
        return self.get_state_display()

    @property
    def is_under_way(self) -> bool:
        return self.state in self.UNDER_WAY

    @property
    def reference(self) -> str:
        """Written into the shop with a note or a return, so that we can find it there."""
        return f"[voiceapp {self.case.uid.hex[:8]}]"
