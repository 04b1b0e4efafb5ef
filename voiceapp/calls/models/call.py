import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from voiceapp.calls.models.agent import Agent


class Call(models.Model):
    """One conversation. Its timeline is its entries and the tool runs that carry its id."""

    class State(models.TextChoices):
        DIALLING = "dialling", _("Dialling")  # admitted, and its socket is not yet open
        AGENT = "agent", _("With the agent")
        QUEUED = "queued", _("Waiting for a person")
        OPERATOR = "operator", _("With an operator")
        ENDED = "ended", _("Ended")

    class Outcome(models.TextChoices):
        RESOLVED = "resolved", _("Resolved")
        ANSWERED = "answered", _("Answered, then hung up")  # only in what version 1 stored
        TRANSFERRED = "transferred", _("Transferred")
        CALLBACK = "callback", _("Callback requested")
        WITH_STAFF = "with_staff", _("Left with staff")
        UNRESOLVED = "unresolved", _("Unresolved")
        ABANDONED = "abandoned", _("Abandoned")
        FAILED = "failed", _("Failed")

    class Revision(models.TextChoices):
        """Why the outcome is not the one that the call ended with."""

        CALLED_AGAIN = "called_again", _("Another call about the order came within three days")
        CORRECTED = "corrected", _("Corrected by a supervisor")

    class Concern(models.TextChoices):
        """Why a live call stands out on the board. The gravest is first."""

        URGENT = "urgent", _("Urgent words")
        ANGER = "anger", _("Sounds angry")
        MISSES = "misses", _("Repeated misses")

    class Channel(models.TextChoices):
        BROWSER = "browser", _("Browser")
        PHONE = "phone", _("Phone")
        TERMINAL = "terminal", _("Terminal")

    LIVE = (State.AGENT, State.QUEUED, State.OPERATOR)
    # The outcomes that leave nobody with anything to do.
    WITH_NOBODY = (Outcome.RESOLVED, Outcome.ANSWERED, Outcome.UNRESOLVED, Outcome.ABANDONED)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    agent = models.ForeignKey(Agent, models.PROTECT, verbose_name=_("agent"), related_name="calls")
    state = models.CharField(_("state"), max_length=8, choices=State, default=State.DIALLING)
    outcome = models.CharField(_("outcome"), max_length=12, choices=Outcome, blank=True)
    revision = models.CharField(max_length=12, choices=Revision, blank=True)
    # These three are set once the reports have counted the call.
    counted_on = models.DateField(null=True, blank=True, db_index=True)  # the day it is part of
    reason = models.CharField(_("reason for calling"), max_length=128, blank=True)
    is_repeat = models.BooleanField(default=False)
    rating = models.BooleanField(_("caller’s rating"), null=True, blank=True)  # true is good
    concerns = models.JSONField(default=list, blank=True)
    has_privacy_keys = models.BooleanField(default=False)  # see `voiceapp.desk.privacy.index`
    is_reviewed = models.BooleanField(default=False)  # see `voiceapp.desk.teaching.topics`
    end_reason = models.CharField(max_length=16, blank=True)
    failure = models.TextField(_("cause of failure"), blank=True)
    channel = models.CharField(_("line"), max_length=8, choices=Channel, default=Channel.BROWSER)
    language = models.CharField(_("language"), max_length=8, default=settings.LANGUAGE_CODE)
    provider = models.CharField(_("provider"), max_length=16)
    email = models.EmailField(_("signed-in customer"), blank=True, db_index=True)
    address = models.CharField(_("IP address or calling number"), max_length=64, blank=True)
    is_rehearsal = models.BooleanField(default=False)
    operator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="calls"
    )
    started_at = models.DateTimeField(_("started"), default=timezone.now, db_index=True)
    seen_at = models.DateTimeField(default=timezone.now)  # its server's last heartbeat
    queued_at = models.DateTimeField(null=True, blank=True)  # orders the queue
    ended_at = models.DateTimeField(_("ended"), null=True, blank=True)
    paid_seconds = models.FloatField(default=0)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cost = models.FloatField(_("estimated cost in dollars"), default=0)
    longest_silence_ms = models.PositiveIntegerField(default=0)
    # A stereo WAV file: the caller on the left. It begins when they agreed.
    recording = models.FileField(upload_to="recordings", blank=True)
    recording_started_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "queued_at"]),
            models.Index(fields=["address", "started_at"]),
            models.Index(fields=["outcome", "started_at"]),
            models.Index(
                fields=["id"], condition=models.Q(has_privacy_keys=False), name="calls_without_keys"
            ),
            models.Index(
                fields=["started_at"],
                condition=models.Q(is_reviewed=False),
                name="unreviewed_calls",
            ),
        ]
        verbose_name = _("call")
        verbose_name_plural = _("calls")

    def __str__(self) -> str:
        return str(self.id)

    @property
    def listed_concerns(self) -> list[Concern]:
        return [self.Concern(each) for each in self.concerns]


class Entry(models.Model):
    """One thing on a call's timeline. Card numbers and proofs in its text are masked."""

    class Kind(models.TextChoices):
        CALLER = "caller", _("Caller")
        AGENT = "agent", _("Agent")
        PHRASE = "line", _("Fixed line")  # a greeting, holding phrase or apology
        OPERATOR = "operator", _("Operator")
        HINT = "hint", _("Hint")
        NOTICE = "notice", _("Notice")  # for staff: a reconnection, a take-over, a fault
        WAIT = "wait", _("Wait")  # from the end of a turn to its answer, holding phrases aside
        UNANSWERED = "unanswered", _("Unanswered question")
        UNDERSTOOD = "understood", _("Understood")  # what was made of a rehearsal's turn, and why

    call = models.ForeignKey(Call, models.CASCADE, related_name="entries", db_index=False)
    key = models.CharField(max_length=100)  # a revised transcript replaces the entry with its key
    kind = models.CharField(max_length=12, choices=Kind)
    at = models.DateTimeField(default=timezone.now)
    text = models.TextField(blank=True)
    duration_ms = models.PositiveIntegerField(default=0)
    by = ""  # who of the staff wrote it, where the desk has looked that up

    class Meta:
        ordering = ["at"]
        constraints = [models.UniqueConstraint(fields=["call", "key"], name="one_entry_per_key")]
        indexes = [models.Index(fields=["kind", "at", "duration_ms"])]

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"

    @classmethod
    def of_outer_call(cls, *kinds: str) -> "models.QuerySet[Entry]":
        """For a subquery. Asked for these kinds outright, SQLite would read every call's."""
        others = set(cls.Kind.values) - set(kinds)
        return cls.objects.filter(call=models.OuterRef("pk")).exclude(kind__in=others)
