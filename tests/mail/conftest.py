import pytest
from django.utils import timezone

from orders.cases.filing import file_case
from tests.desk.conftest import add_call, add_order, staff  # noqa: F401
from voiceapp.mail import tasks
from voiceapp.mail.models import Email


@pytest.fixture
def commit(db, django_capture_on_commit_callbacks, monkeypatch):
    """Within `commit()`, signals are sent. No worker is told, so that `deliver` decides when."""
    for task in ("send_email", "send_due_emails"):
        monkeypatch.setattr(getattr(tasks, task), "apply_async", lambda *_, **__: None)
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def deliver(db):
    """What a worker does, once every wait is over."""

    def send():
        Email.objects.update(due_at=timezone.now())
        tasks.send_due_emails()

    return send


@pytest.fixture
def file(commit, add_call):  # noqa: F811
    """A case, from a call of its own."""

    def file(kind="delivery_problem", *, language="en", signed_in="", **fields):
        call = add_call(language=language, email=signed_in)
        with commit():
            return file_case(kind, call_id=str(call.pk), **fields)

    return file
