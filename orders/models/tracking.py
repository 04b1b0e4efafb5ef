from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.fields import EncryptedTextField


class TrackingService(models.Model):
    """The account with AfterShip, which asks the carriers. An installation has one at most."""

    name = models.CharField(_("name"), max_length=100, default="AfterShip", editable=False)
    key = EncryptedTextField(_("API key"))
    url = models.URLField(
        _("API address"),
        default="https://api.aftership.com",
        help_text=_("Change it only to go through a proxy, or to a test server."),
    )
    fault = models.TextField(_("latest fault"), blank=True, editable=False)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("parcel tracking")
        verbose_name_plural = _("parcel tracking")

    def __str__(self) -> str:
        return self.name
