from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Refusal(models.Model):
    """How many calls were refused on one day for one cause. It says nothing of who called."""

    class Cause(models.TextChoices):
        LINES = "lines", _("Refused: every line was busy")
        PROVIDER = "provider", _("Refused: the provider was full")
        MINUTES = "minutes", _("Refused: the day's paid minutes were spent")
        ADDRESS_RATE = "address_rate", _("Refused: one address called too often")
        ADDRESS_LINES = "address_lines", _("Refused: one address held too many calls")
        ADDRESS_MINUTES = "address_minutes", _("Refused: one address had spent its paid minutes")
        ORIGIN = "origin", _("Refused: the site may not embed the agent")
        SIGNATURE = "signature", _("Refused: Twilio's signature was wrong")
        PROXY = "proxy", _("Calls came through a proxy that is not trusted")
        IDENTITY = "identity", _("Customers were not signed in, as their token was wrong")

    # These calls go ahead. What is refused is what they say of the caller.
    LET_THROUGH = (Cause.PROXY, Cause.IDENTITY)

    day = models.DateField()
    cause = models.CharField(max_length=16, choices=Cause)
    count = models.PositiveBigIntegerField(default=0)
    last_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "cause"], name="one_count_a_day")]

    def __str__(self) -> str:
        return f"{self.day} {self.cause}: {self.count}"
