"""Download and convert the tests' models, so that no test depends on which ran before it."""

import os
from contextlib import suppress
from subprocess import CalledProcessError

import django
import pytest


def fetch_all():
    from django.conf import settings

    from tests.fakes.voice import say
    from tools.language.model_files import ModelMissing
    from voiceapp.providers.base import Setup
    from voiceapp.providers.builtin.provider import BuiltinProvider

    for language, _ in settings.LANGUAGES:
        # What cannot be had is left for the tests that need it to report.
        with suppress(ModelMissing):
            BuiltinProvider.prepare(Setup(language))
        with suppress(ModelMissing, CalledProcessError, pytest.skip.Exception):
            say("1, 2, 3.", language)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    fetch_all()
