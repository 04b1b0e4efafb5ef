import pytest


@pytest.fixture
def dial(fake_xai, dial):
    """These tests are about the session, so one provider will do."""
    return dial
