import pytest

from tests.support.desk import colleague, signed_in
from tools.documents import library
from tools.language import embedding
from voiceapp.desk.roles import Role


@pytest.fixture(autouse=True)
def _embedder():
    embedding.prepare("en")


@pytest.fixture
def supervisor(db):
    """A signed-in client."""
    return signed_in(colleague("sam", Role.SUPERVISOR))


@pytest.fixture
def upload(supervisor):
    return lambda text: library.index(library.add_document("guide.md", text.encode()).pk)
