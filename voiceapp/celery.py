"""The Celery application: `celery -A voiceapp worker` finds it here."""

import os
from typing import Any

from celery import Celery
from celery.signals import beat_init, celeryd_after_setup

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voiceapp.settings")


def new_app() -> Celery:
    celery = Celery("voiceapp", set_as_current=False)
    celery.config_from_object("django.conf:settings", namespace="CELERY")
    celery.autodiscover_tasks()
    return celery


app = new_app()
# Threads would otherwise send to, and run, an application that has no settings.
app.set_default()


def send_job(name: str) -> None:
    job = app.conf.beat_schedule[name]
    app.send_task(job["task"], **job["options"])


@beat_init.connect
@celeryd_after_setup.connect  # a worker that was killed took the tasks that it had fetched with it
def send_sweep(**_: Any) -> None:
    send_job("sweep")
