import os
import shutil

import hypothesis
import pytest
from django.core.cache import cache
from django.utils import translation
from hypothesis.internal.conjecture import providers

from tests.support.caller import Caller
from tests.support.pages import browsers
from tests.support.programs import Installation, Postgres, Redis
from tests.support.server import LiveServer
from tools.concurrency import leases
from tools.language import embedding
from tools.models import ToolConfig
from tools.registry import python_tools, tool
from voiceapp.calls.live import dead_calls
from voiceapp.calls.models import Agent

pytest_plugins = ["tests.fakes.realtime.fixtures", "tests.fakes.shop_fixtures", "tests.fakes.smtp"]

# One worker runs all the tests of such a fixture: the speech models take every core, and the others
# take seconds to set up.
COSTLY = {"english": "speech", "french": "speech"}
COSTLY |= {name: name for name in ("_postgres", "_upgraded", "served")}

# The same examples on every run, however slow the machine is.
hypothesis.settings.register_profile(
    "steady",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("steady")
# Hypothesis also draws literals from whichever of our modules are imported, which varies by worker.
providers.is_local_module_file = lambda path: False


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "django_db_setup" in item.fixturenames or item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.database)
        if groups := [COSTLY[name] for name in item.fixturenames if name in COSTLY]:
            item.add_marker(pytest.mark.xdist_group(groups[0]))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = (
            "failed",
            f"Nothing may be skipped in CI: {report.longrepr}",
        )
    return report


@pytest.fixture(autouse=True)
def _nothing_left_over():
    cache.clear()
    with translation.override("en"):
        yield


@pytest.fixture(scope="session")
def _live_server():
    return LiveServer()


@pytest.fixture
def server(_live_server, transactional_db):
    """The running product, at `server.url`, with its embedded Celery worker."""
    _live_server.take_over_publishing()
    yield _live_server
    _live_server.end_calls()


@pytest.fixture
def dial(server):
    """`dial(identity=...)` starts a call and returns its `Caller`. List it after any provider."""
    callers = []

    def start(**options):
        callers.append(Caller(server.url, **options))
        return callers[-1]

    yield start
    for caller in callers:
        caller.hang_up()
    server.end_calls()


@pytest.fixture
def agent(db):
    """The default agent, with the ready-made tools."""
    return Agent.objects.named(None)


@pytest.fixture
def add_tool(agent):
    """`add_tool(function, slow=True)` gives the default agent a Python tool, for this test."""
    before = dict(python_tools)

    def add(function, *, read_back=None, **config):
        tool(read_back=read_back)(function)
        agent.tools.add(saved := ToolConfig.objects.create(name=function.__name__, **config))
        return saved

    yield add
    python_tools.clear()
    python_tools.update(before)


@pytest.fixture(scope="session")
def embedder():
    embedding.prepare("en")


@pytest.fixture
def quick_leases(monkeypatch):
    for lease in (leases.WORK, dead_calls.LEASE):
        monkeypatch.setattr(lease, "beat_s", 0.05)


@pytest.fixture
def no_clips(settings):
    """No fixed phrase has been rendered yet."""
    shutil.rmtree(settings.DATA_DIR / "clips", ignore_errors=True)


@pytest.fixture
def chromium():
    """`chromium(microphone=WAV)` gives a browser. The WAV plays once; without one, it beeps."""
    with browsers() as launch:
        yield launch


@pytest.fixture
def redis():
    with Redis() as program:
        yield program


@pytest.fixture(scope="session")
def _postgres():
    with Postgres() as program:
        yield program


@pytest.fixture
def postgres(_postgres):
    """A running PostgreSQL, with an empty database at `postgres.url`."""
    _postgres.reset()
    return _postgres


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "data")
