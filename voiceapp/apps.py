from django.apps import AppConfig

import voiceapp.celery  # noqa: F401  (every process may send tasks)


class VoiceappConfig(AppConfig):
    name = "voiceapp"
