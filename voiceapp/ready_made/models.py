from django.db import models

from tools.models import ToolConfig


class ShippedTool(models.Model):
    """A ready-made tool as it was last shipped here. Where its config differs, the owner edited."""

    name = models.SlugField(max_length=64, primary_key=True)
    # A migration that reshapes a field of configs must reshape it here too.
    fields = models.JSONField(default=dict)
    # Null if the owner deleted the tool, or already had one of this name.
    config = models.OneToOneField(ToolConfig, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name
