from django.apps import AppConfig
from django.db.models.signals import post_delete, post_migrate, post_save


class ReadyMadeConfig(AppConfig):
    name = "voiceapp.ready_made"

    def ready(self) -> None:
        from voiceapp.ready_made.carrier import add_or_remove_tool
        from voiceapp.ready_made.installing import after_migrate, restore_added_back

        post_migrate.connect(after_migrate, sender=self)
        post_save.connect(restore_added_back, sender="tools.ToolConfig")
        for signal in (post_save, post_delete):
            signal.connect(add_or_remove_tool, sender="orders.TrackingService")
