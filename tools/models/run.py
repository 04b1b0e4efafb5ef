import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tools.models.config import ToolConfig
from tools.results import NeedsConfirmation, NeedsInput, Result, from_json


class ToolRun(models.Model):
    """One use of a tool in a call. Secret arguments and card numbers are masked."""

    class State(models.TextChoices):
        PENDING = "pending", _("Pending")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        REFUSED = "refused", _("Refused")  # it worked, and the answer was no
        FAILED = "failed", _("Failed")
        UNKNOWN = "unknown", _("Outcome unknown")  # a change that may or may not have been made

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    # Null for a name that the model made up, a tool that the provider ran, and an admin's trial.
    config = models.ForeignKey(ToolConfig, models.SET_NULL, null=True, related_name="runs")
    name = models.CharField(_("tool"), max_length=128)
    call_id = models.UUIDField(_("call"), db_index=True)
    state = models.CharField(_("state"), max_length=8, choices=State, default=State.PENDING)
    changes_things = models.BooleanField(default=False)  # a confirmed change, not its read-back
    arguments = models.JSONField(_("arguments"), default=dict)
    output = models.JSONField(_("output"), default=dict)
    started_at = models.DateTimeField(_("started"), default=timezone.now)
    duration_ms = models.PositiveIntegerField(_("time in ms"), default=0)

    class Meta:
        indexes = [
            models.Index(fields=["config", "-started_at"]),
            models.Index(fields=["state", "started_at"]),
        ]
        verbose_name = _("tool run")
        verbose_name_plural = _("tool runs")

    def __str__(self) -> str:
        return self.name

    @property
    def result(self) -> Result:
        return from_json(self.output)

    @property
    def is_read_back(self) -> bool:
        """It only asked for the caller's yes, so it is not counted as a run."""
        return isinstance(self.result, NeedsConfirmation)

    @property
    def is_question(self) -> bool:
        """Nor is one that only asked for a detail. To turn one down, it offers a way out."""
        return isinstance(result := self.result, NeedsInput) and not result.offer
