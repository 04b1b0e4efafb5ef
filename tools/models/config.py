from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.fields import EncryptedTextField


class ToolConfig(models.Model):
    """One tool as staff set it up. An MCP server is one config that offers several tools."""

    class Kind(models.TextChoices):
        FUNCTION = "function", _("Function")
        MCP = "mcp", _("MCP server")
        FILE_SEARCH = "file_search", _("Document search")
        WEB_SEARCH = "web_search", _("Web search")
        X_SEARCH = "x_search", _("X search")

    name = models.SlugField(_("name"), max_length=64, unique=True)
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.FUNCTION)
    description = models.TextField(_("description"), blank=True)
    enabled = models.BooleanField(_("switched on"), default=True)
    parameters = models.JSONField(_("parameters"), default=dict, blank=True)
    options = models.JSONField(default=dict, blank=True)  # what is particular to the kind
    secret = EncryptedTextField(_("secret"), blank=True)
    timeout_s = models.FloatField(_("timeout in seconds"), default=15)
    slow = models.BooleanField(_("slow"), default=False)
    needs_verified_caller = models.BooleanField(_("needs a verified caller"), default=False)
    changes_things = models.BooleanField(_("changes things"), default=False)
    # Each of these maps a language to its text.
    examples = models.JSONField(_("examples"), default=dict, blank=True)  # a list each
    reply = models.JSONField(_("reply template"), default=dict, blank=True)
    read_back = models.JSONField(_("read-back template"), default=dict, blank=True)
    start_phrase = models.JSONField(_("start phrase"), default=dict, blank=True)
    waiting_phrases = models.JSONField(
        _("still-waiting phrases"), default=dict, blank=True
    )  # lists
    failure_phrase = models.JSONField(_("failure phrase"), default=dict, blank=True)

    class Meta:
        ordering = ["name"]
        verbose_name = _("tool")
        verbose_name_plural = _("tools")

    def __str__(self) -> str:
        return self.name
