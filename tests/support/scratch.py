"""An installation to throw away, for a script that also reads and writes its database."""

import os
import tempfile
from contextlib import contextmanager

import django

from tests.support.programs import Installation


@contextmanager
def demo_installation(**variables):
    """With the demo shop. Import models only inside it. DATABASE_URL names an empty database."""
    with tempfile.TemporaryDirectory(prefix="voiceapp-") as folder:
        variables |= {name: os.environ[name] for name in ["DATABASE_URL"] if name in os.environ}
        installation = Installation(folder, **variables)
        installation.run("migrate")
        installation.run("load_demo")
        os.environ.clear()
        os.environ.update(installation.env, DJANGO_SETTINGS_MODULE="voiceapp.settings")
        django.setup()
        yield installation
