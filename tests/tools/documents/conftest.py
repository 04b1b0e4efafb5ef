import pytest

from tools.documents import library
from tools.models import Document


@pytest.fixture
def add(db, embedder):
    def add_and_index(name, content, *collection):
        library.index(key := library.add_document(name, content, *collection).pk)
        return Document.objects.get(pk=key)

    return add_and_index


@pytest.fixture
def ask(agent, use):
    config = agent.tools.get(name="search_documents")
    return lambda query, **context: use(config, {"query": query}, **context)
