"""Each fixture starts a fake provider, makes it the default one, and fails the test on a breach."""

import pytest

from tests.fakes.realtime import FakeProvider


@pytest.fixture(params=["xai", "openai"])
def provider(request):
    """The test runs once in each dialect."""
    return request.getfixturevalue(f"fake_{request.param}")


@pytest.fixture
def fake_xai(settings):
    yield from _serve("xai", settings)


@pytest.fixture
def fake_openai(settings):
    yield from _serve("openai", settings)


def _serve(dialect, settings):
    with FakeProvider(dialect) as fake:
        for name, value in fake.environ.items():
            setattr(settings, name.removeprefix("VOICEAPP_"), value)
        yield fake
    fake.check()
