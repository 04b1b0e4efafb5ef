from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ReadyMadeConfig(AppConfig):
    name = "voiceapp.ready_made"

    def ready(self) -> None:
        from voiceapp.ready_made.installing import after_migrate

        post_migrate.connect(after_migrate, sender=self)
