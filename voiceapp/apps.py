from importlib import import_module

from django.apps import AppConfig

import voiceapp.celery  # noqa: F401  (every process may send tasks)


class VoiceappConfig(AppConfig):
    name = "voiceapp"

    def ready(self) -> None:
        import_module("voiceapp.checks")
