from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.fields import EncryptedTextField
from tools.validators import validate_name, validate_parameters


class Wording(models.Model):
    """What callers say to reach a tool, and what is said back. Each field is keyed by language."""

    examples = models.JSONField(
        _("examples"),
        default=dict,
        blank=True,
        help_text=_("What callers might say, one a line. The built-in engine chooses by these."),
    )
    reply = models.JSONField(
        _("reply template"),
        default=dict,
        blank=True,
        help_text=_(
            "What the built-in engine says, with fields of the result in braces: "
            "We have {stock} left. Without it, the fields are read out."
        ),
    )
    read_back = models.JSONField(
        _("read-back template"),
        default=dict,
        blank=True,
        help_text=_("The question asked before a change, such as: Shall I book {day} for you?"),
    )

    # By language, then by the name of a fact or of a parameter's choice.
    follow_ups = models.JSONField(default=dict, blank=True)  # what callers ask
    fact_replies = models.JSONField(default=dict, blank=True)  # a template of the answer
    choice_examples = models.JSONField(default=dict, blank=True)

    class Meta:
        abstract = True


class ToolConfig(Wording):
    """One tool as staff set it up. An MCP server is one config that offers several tools."""

    class Kind(models.TextChoices):
        FUNCTION = "function", _("Function")
        MCP = "mcp", _("MCP server")
        FILE_SEARCH = "file_search", _("Document search")
        WEB_SEARCH = "web_search", _("Web search")
        X_SEARCH = "x_search", _("X search")

    name = models.SlugField(
        _("name"),
        max_length=64,
        unique=True,
        validators=[validate_name],
        help_text=_("As the model sees it, such as check_stock."),
    )
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.FUNCTION)
    description = models.TextField(
        _("description"),
        blank=True,
        validators=[MaxLengthValidator(2000)],
        help_text=_("What it does and when to use it. The model chooses by this alone."),
    )
    enabled = models.BooleanField(_("switched on"), default=True)
    parameters = models.JSONField(
        _("parameters"), default=dict, blank=True, validators=[validate_parameters]
    )
    options = models.JSONField(default=dict, blank=True)  # what is particular to the kind
    secret = EncryptedTextField(
        _("secret"),
        blank=True,
        help_text=_(
            "Stored encrypted, and never shown again. "
            "It goes wherever you write {secret}, or else as a bearer token."
        ),
    )
    hidden = EncryptedTextField(blank=True)  # as JSON, the credentials taken out of the options
    timeout_s = models.FloatField(
        _("timeout in seconds"),
        default=15,
        validators=[MinValueValidator(0.1), MaxValueValidator(120)],
        help_text=_("After this, the agent admits that the tool did not work."),
    )
    slow = models.BooleanField(
        _("slow"),
        default=False,
        help_text=_("It runs on a worker, and the caller hears the start phrase at once."),
    )
    needs_verified_caller = models.BooleanField(
        _("needs a verified caller"),
        default=False,
        help_text=_("Only for customers who are signed in on your site."),
    )
    needs_proved_order = models.BooleanField(
        _("needs a proved order"),
        default=False,
        help_text=_(
            "The caller first proves an order, as for the order tools. "
            "Write {order.number} or {order.external_id} where your server needs it."
        ),
    )
    changes_things = models.BooleanField(
        _("changes things"),
        default=False,
        help_text=_("The request is read back, and runs once, after the caller's yes."),
    )
    success = models.JSONField(
        _("a change has worked when the reply has"),
        default=list,
        blank=True,
        help_text=_(
            "One a line: a field, such as booking.id, or a field and its values, such as "
            "status = booked, confirmed. If it is empty, any reply that shows no refusal or "
            "delay will do."
        ),
    )
    role = models.CharField(
        _("role"),
        max_length=16,
        blank=True,
        choices=[("person", _("Brings in a person")), ("lists_orders", _("Lists the orders"))],
        help_text=_("Set it if this tool takes the place of transfer_to_operator or list_orders."),
    )

    # Like the wording, these are keyed by language.
    start_phrase = models.JSONField(
        _("start phrase"),
        default=dict,
        blank=True,
        help_text=_("Said when the tool makes the caller wait. Leave it empty for the default."),
    )
    waiting_phrases = models.JSONField(
        _("still-waiting phrases"),
        default=dict,
        blank=True,
        help_text=_("Said in turn while the wait goes on, one a line."),
    )
    failure_phrase = models.JSONField(
        _("failure phrase"),
        default=dict,
        blank=True,
        help_text=_("Said when the tool does not work."),
    )

    class Meta:
        ordering = ["name"]
        verbose_name = _("tool")
        verbose_name_plural = _("tools")

    def __str__(self) -> str:
        return self.name


class ServerTool(Wording):
    """A tool that an MCP server listed when it was last discovered."""

    config = models.ForeignKey(ToolConfig, models.CASCADE, related_name="server_tools")
    name = models.CharField(_("name"), max_length=128)
    description = models.TextField(_("description"), blank=True)
    parameters = models.JSONField(default=dict)
    read_only = models.BooleanField(default=False)  # as the server declares
    enabled = models.BooleanField(_("offered to the agent"), default=False)
    changes_things = models.BooleanField(_("needs the caller's yes"), default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["config", "name"], name="one_server_tool")]
        ordering = ["name"]
        verbose_name = _("tool of the server")
        verbose_name_plural = _("tools of the server")

    def __str__(self) -> str:
        return self.name
