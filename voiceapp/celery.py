"""The Celery application: `celery -A voiceapp worker` finds it here."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voiceapp.settings")

app = Celery("voiceapp")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Threads other than this one would otherwise send to, and run, an unconfigured application.
app.set_default()
