import json
import shutil
import signal
from contextlib import ExitStack

import psycopg
import pytest

from tests.fakes.realtime import FakeProvider
from tests.support.caller import Caller
from tests.support.programs import Installation
from tests.support.waiting import eventually

SHOP = "tests.production.shop"


class Site(Installation):
    """PostgreSQL, Redis and a fake provider, with whatever servers and workers a test starts."""

    def __init__(self, folder, stack, postgres, redis):
        self.folder, self.stack, self.postgres, self.redis = folder, stack, postgres, redis
        self.provider = stack.enter_context(FakeProvider("xai"))
        super().__init__(
            folder,
            DATABASE_URL=postgres.url,
            REDIS_URL=redis.url,
            VOICEAPP_TOOL_MODULES=SHOP,
            **self.provider.environ,
        )

    def start(self, program):
        program.stop_signal = signal.SIGKILL  # a test of a gentle stop asks for one itself
        return self.stack.enter_context(program)

    def dial(self, server, **options):
        self.stack.callback((caller := Caller(server.url, **options)).hang_up)
        caller.hears("Hello")
        return caller

    def sql(self, query):
        with psycopg.connect(self.postgres.url, autocommit=True) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else None

    def runs_of(self, name):
        """Wait until the tool is running, and return the id of each process that has run it."""
        path = self.folder / name
        return list(map(int, eventually(lambda: path.exists() and path.read_text().split())))

    def let_tools_finish(self):
        (self.folder / "go").touch()

    def confirm_booking(self, caller):
        self.provider.will_call("book")
        self.provider.will_call("book")
        assert caller.ask("Book it") == "Shall I book it?"
        caller.type("Yes")


@pytest.fixture(scope="session")
def _installed(tmp_path_factory, _postgres):
    """The data directory of a site with the shop's tools. Its database is saved as "installed"."""
    _postgres.reset()
    folder = tmp_path_factory.mktemp("installed")
    tools = [
        {"type": "function", "name": name, "slow": True, "timeout_s": 30}
        for name in ("look", "book")
    ]
    (folder / "tools.json").write_text(json.dumps(tools))
    installation = Installation(folder, DATABASE_URL=_postgres.url, VOICEAPP_TOOL_MODULES=SHOP)
    installation.run("migrate")
    installation.run("import_tools", folder / "tools.json")
    _postgres.save_as("installed")
    return folder


@pytest.fixture
def site(tmp_path, _installed, _postgres, redis):
    shutil.copytree(_installed, tmp_path, dirs_exist_ok=True)
    _postgres.reset("installed")
    with ExitStack() as stack:
        yield Site(tmp_path, stack, _postgres, redis)
