from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _


class CallsConfig(AppConfig):
    name = "voiceapp.calls"
    verbose_name = _("Calls")

    def ready(self) -> None:
        post_migrate.connect(import_string("voiceapp.ready_made.install"), sender=self)
