import pytest

from tests.conversation.clocked import Clocked


@pytest.fixture
def turn():
    return Clocked()
