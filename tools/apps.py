from importlib import import_module

from django.apps import AppConfig
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _


class ToolsConfig(AppConfig):
    name = "tools"
    verbose_name = _("Tools")

    def ready(self) -> None:
        """Register the Python tools: each app's `agent_tools` module, then the shop's own."""
        import_module("tools.tasks")  # for its receivers
        autodiscover_modules("agent_tools")
        for module in settings.TOOL_MODULES:
            try:
                import_module(module)
            except ModuleNotFoundError as error:
                raise ImproperlyConfigured(
                    f"VOICEAPP_TOOL_MODULES lists {module}, which cannot be imported: {error}. "
                    "Give dotted names, such as shop.tools, of modules on PYTHONPATH."
                ) from None
