import pytest

from tests.support.pages import browsers


@pytest.fixture(scope="module")
def chromium(django_db_setup):
    """A file's tests share their browsers. Each page has cookies and storage of its own."""
    with browsers() as launch:
        yield launch
