from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class DeskConfig(AppConfig):
    name = "voiceapp.desk"

    def ready(self) -> None:
        receivers = import_module("voiceapp.desk.receivers")
        post_migrate.connect(receivers.create_groups, sender=self)
