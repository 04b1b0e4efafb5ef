from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.utils import timezone

FILES = Path(__file__).with_name("files")  # model-written


@pytest.fixture
def load_file(load, monkeypatch):
    """Import one of the files beside this one, on the day that they were written for."""
    monkeypatch.setattr(timezone, "now", lambda: datetime(2027, 1, 2, 17, tzinfo=UTC))

    def run(name, *options):
        content = (FILES / name).read_bytes()
        return load(content, "--exported-at=2027-01-02T16:00", *options, name=name)

    return run
