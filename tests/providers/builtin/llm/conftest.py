import pytest

from tests.fakes.chat import FakeChat
from voiceapp.providers.builtin.llm import readiness


@pytest.fixture
def model(settings, monkeypatch):
    for verdicts in ("_proven", "_refused_until"):  # a port may be one that another test had
        monkeypatch.setattr(readiness, verdicts, {})
    with FakeChat() as server:
        settings.LLM_URL, settings.LLM_API_KEY = server.url, "secret-key"
        yield server


@pytest.fixture
async def start(model, talk_with):
    talks = []
    yield lambda *added, **outputs: talks.append(talk_with(*added, **outputs)) or talks[-1]
    for talk in talks:
        await talk.policy.close()
