from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.models import ToolConfig

PROVIDER_CHOICES = [
    ("builtin", _("Built-in engine")),
    ("xai", "xAI Grok"),
    ("openai", "OpenAI Realtime"),
]


def english_only() -> list[str]:
    return ["en"]


class AgentQuerySet(models.QuerySet["Agent"]):
    def named(self, slug: str | None) -> "Agent":
        """The agent with this slug or, given none, the default one: the oldest."""
        return self.get(slug=slug) if slug else self.earliest("pk")


class Agent(models.Model):
    """The AI that takes calls: what it is told, how it sounds and what it may use."""

    name = models.CharField(_("name"), max_length=100)
    slug = models.SlugField(
        _("short name"), unique=True, help_text=_("Chooses this agent in the API and the widget.")
    )
    enabled = models.BooleanField(
        _("switched on"),
        default=True,
        help_text=_(
            "While it is off, its callers are told so and get no call. You can still try it."
        ),
    )
    instructions = models.TextField(
        _("instructions"),
        blank=True,
        help_text=_("What a language model should know of your shop, and the tone to take."),
    )
    greeting = models.JSONField(
        _("greeting"),
        default=dict,
        blank=True,
        help_text=_("It must say that the agent is an AI. Leave it empty for the standard one."),
    )
    languages = models.JSONField(
        _("languages"), default=english_only, help_text=_("Calls start in the first.")
    )
    tools = models.ManyToManyField(
        ToolConfig, verbose_name=_("tools"), blank=True, related_name="agents"
    )
    provider = models.CharField(
        _("provider"),
        max_length=16,
        choices=PROVIDER_CHOICES,
        blank=True,
        help_text=_("Leave it empty to follow VOICEAPP_PROVIDER."),
    )
    fallback_provider = models.CharField(
        _("fallback provider"),
        max_length=16,
        choices=PROVIDER_CHOICES,
        blank=True,
        help_text=_("Takes a call over if the provider fails, with its own default voice."),
    )
    model = models.CharField(
        _("model"), max_length=100, blank=True, help_text=_("Leave it empty for the default.")
    )
    voice = models.CharField(
        _("voice"), max_length=100, blank=True, help_text=_("Leave it empty for the default.")
    )
    turn_detection = models.CharField(
        _("turn detection"),
        max_length=16,
        choices=[("server_vad", _("By silence")), ("semantic_vad", _("By meaning (OpenAI)"))],
        default="server_vad",
    )
    silence_ms = models.PositiveSmallIntegerField(
        _("silence that ends a turn, in ms"),
        null=True,
        blank=True,
        help_text=_("Leave it empty for the default."),
    )
    key_terms = models.JSONField(
        _("key terms"),
        default=list,
        blank=True,
        help_text=_("Words that recognition should expect, such as brands and order prefixes."),
    )
    allowed_origins = models.JSONField(
        _("sites that may embed it"),
        default=list,
        blank=True,
        help_text=_("One origin a line, such as https://shop.example."),
    )
    phone_number = models.CharField(
        _("phone number"),
        max_length=20,
        blank=True,
        help_text=_("Twilio calls to this number reach this agent. Others reach the default one."),
    )
    transfer_number = models.CharField(
        _("transfer number"),
        max_length=20,
        blank=True,
        help_text=_("Phone callers who want a person go here when nobody is at the desk."),
    )
    record_calls = models.BooleanField(
        _("record calls"),
        default=False,
        help_text=_(
            "Callers are asked first. Audio is not masked: "
            "a recording holds any card number or proof that was spoken."
        ),
    )

    objects = AgentQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        verbose_name = _("agent")
        verbose_name_plural = _("agents")

    def __str__(self) -> str:
        return self.name

    @property
    def providers(self) -> list[str]:
        """Its provider, then its fallback if it has another."""
        names = [self.provider or settings.PROVIDER, self.fallback_provider]
        return list(dict.fromkeys(filter(None, names)))
