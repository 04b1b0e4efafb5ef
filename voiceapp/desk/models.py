from datetime import datetime

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models import Case, Customer, Order
from tools.models import Lesson
from voiceapp.calls.models import Agent, Call, Entry


class Presence(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    available = models.BooleanField(default=False)
    seen_at = models.DateTimeField(default=timezone.now)  # the last heartbeat of any of their pages
    on_call_at = models.DateTimeField(null=True)  # the last heartbeat while holding a call

    def __str__(self) -> str:
        return str(self.user)


class OpeningHours(models.Model):
    weekday = models.PositiveSmallIntegerField(primary_key=True)  # 0 is Monday
    opens = models.TimeField()
    closes = models.TimeField()  # on the next day, unless it is later than `opens`

    def __str__(self) -> str:
        return f"{self.weekday}: {self.opens}–{self.closes}"

    def cover(self, local: datetime) -> bool:
        days_since, time = (local.weekday() - self.weekday) % 7, local.time()
        if self.opens < self.closes:
            return days_since == 0 and self.opens <= time < self.closes
        return time >= self.opens if days_since == 0 else days_since == 1 and time < self.closes


class IndexedCall(models.Model):
    """An ended call as the history searches it: one short row in place of a whole timeline."""

    call = models.OneToOneField(Call, models.CASCADE, related_name="indexed")
    started_at = models.DateTimeField(db_index=True)
    outcome = models.CharField(max_length=12)
    rating = models.BooleanField(null=True)
    words = models.TextField()  # see `voiceapp.desk.text_index`

    class Meta:
        indexes = [
            models.Index(fields=["outcome", "started_at"]),
            models.Index(fields=["rating", "started_at"]),
        ]

    def __str__(self) -> str:
        return str(self.call_id)


class PrivacyKeys(models.Model):
    """What one call, case, order or customer is found by, when someone asks for their data."""

    call = models.OneToOneField(Call, models.CASCADE, null=True, related_name="privacy_keys")
    case = models.OneToOneField(Case, models.CASCADE, null=True, related_name="privacy_keys")
    order = models.OneToOneField(Order, models.CASCADE, null=True, related_name="privacy_keys")
    customer = models.OneToOneField(
        Customer, models.CASCADE, null=True, related_name="privacy_keys"
    )
    words = models.TextField()  # see `voiceapp.desk.text_index`
    is_stale = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=models.Q(is_stale=True), name="stale_keys")
        ]
        # The admin names these when it deletes a case.
        verbose_name = _("search index entry")
        verbose_name_plural = _("search index entries")

    def __str__(self) -> str:
        return str(self.pk)


class Topic(models.Model):
    """Like questions that went wrong. It is open until it is taught or dismissed."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    language = models.CharField(max_length=8)
    times = models.PositiveIntegerField(default=0)  # the number of its bad turns
    is_dismissed = models.BooleanField(default=False)
    lesson = models.ForeignKey(Lesson, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["is_dismissed", "lesson", "times", "id"])]

    def __str__(self) -> str:
        return str(self.pk)


class BadTurn(models.Model):
    """Its words stay in the transcript, so they are masked, exported and erased with the call."""

    class Kind(models.TextChoices):
        UNANSWERED = "unanswered", _("No answer")
        MISSED = "missed", _("Not understood")
        STALLED = "stalled", _("Went no further")
        DISPUTED = "disputed", _("Answer disputed")
        BADLY_RATED = "badly_rated", _("Badly rated")

    entry = models.OneToOneField(Entry, models.CASCADE, related_name="bad_turn")
    reply = models.ForeignKey(Entry, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=12, choices=Kind)
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="turns", db_index=False)
    vector = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["topic", "entry"])]

    def __str__(self) -> str:
        return self.entry.text


class DailyFigures(models.Model):
    day = models.DateField(primary_key=True)
    figures = models.JSONField()  # see `voiceapp.desk.reports.figures`

    def __str__(self) -> str:
        return str(self.day)


class Closing(models.Model):
    """How long a case was open. It names nobody, and outlives the case."""

    case = models.OneToOneField(Case, models.SET_NULL, null=True, related_name="closing")
    day = models.DateField()
    took = models.DurationField()

    class Meta:
        indexes = [models.Index(fields=["day", "took"])]

    def __str__(self) -> str:
        return f"{self.day}: {self.took}"


class AuditEvent(models.Model):
    """It holds names and ids, not foreign keys, so that it outlives the account and the call."""

    class Action(models.TextChoices):
        LISTEN = "listen", _("Listened in")
        HINT = "hint", _("Sent a hint")
        TAKE_OVER = "take_over", _("Took a call")
        HAND_BACK = "hand_back", _("Handed a call back")
        HANG_UP = "hang_up", _("Hung up")
        RECORDING = "recording", _("Played a recording")
        REHEARSAL = "rehearsal", _("Downloaded a call")
        CORRECT = "correct", _("Corrected an outcome")
        CALL_LIST = "call_list", _("Exported a list of calls")
        EXPORT = "export", _("Exported a customer’s data")
        ERASE = "erase", _("Erased a customer’s data")
        APPROVE = "approve", _("Approved a change in the shop")
        ROLE = "role", _("Changed a role")
        TEACH = "teach", _("Taught the agent")
        UNTEACH = "unteach", _("Undid a lesson")
        HOURS = "hours", _("Changed the opening hours")

    at = models.DateTimeField(default=timezone.now, db_index=True)
    username = models.CharField(max_length=150)
    action = models.CharField(max_length=16, choices=Action)
    call_id = models.UUIDField(null=True, db_index=True)
    detail = models.CharField(max_length=200, blank=True)

    def __str__(self) -> str:
        return f"{self.username}: {self.action}"
