from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models.shop import Shop
from tools.concurrency.leases import WORK


class Upload(models.Model):
    """A file on its way in through the admin: checked, previewed, then written."""

    class State(models.TextChoices):
        CHECKING = "checking", _("Checking")
        CHECKED = "checked", _("Waiting for you")
        WRITING = "writing", _("Importing")
        DONE = "done", _("Imported")
        FAILED = "failed", _("Failed")

    shop = models.ForeignKey(Shop, models.CASCADE, verbose_name=_("shop"), related_name="+")
    file = models.FileField(_("file"), upload_to="orders")  # deleted once it is imported
    name = models.CharField(_("file"), max_length=255)
    exported_at = models.DateTimeField(_("exported"))
    language = models.CharField(max_length=8, default=settings.LANGUAGE_CODE)  # of its messages
    state = models.CharField(_("state"), max_length=8, choices=State, default=State.CHECKING)
    mapping = models.JSONField(default=dict)  # the manager's corrections
    skip_refused = models.BooleanField(default=False)
    preview = models.JSONField(default=dict)
    message = models.TextField(_("outcome"), blank=True)
    percent = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(_("uploaded"), default=timezone.now)
    worked_at = models.DateTimeField(null=True)  # a worker's latest sign of life

    class Meta:
        ordering = ["-created_at"]
        verbose_name = _("import")
        verbose_name_plural = _("imports")

    def __str__(self) -> str:
        return self.name

    @property
    def is_worked_on(self) -> bool:
        return self.worked_at is not None and self.worked_at >= WORK.stale_before()
