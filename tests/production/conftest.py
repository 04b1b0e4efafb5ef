import json
from contextlib import ExitStack

import psycopg
import pytest

from tests.fakes.realtime import FakeProvider
from tests.support.caller import Caller
from tests.support.programs import Installation
from tests.support.waiting import eventually


class Site(Installation):
    """PostgreSQL, Redis and a fake provider, with whatever servers and workers a test starts."""

    def __init__(self, folder, stack, postgres, redis):
        self.folder, self.stack, self.postgres, self.redis = folder, stack, postgres, redis
        self.provider = stack.enter_context(FakeProvider("xai"))
        super().__init__(
            folder,
            DATABASE_URL=postgres.url,
            REDIS_URL=redis.url,
            VOICEAPP_TOOL_MODULES="tests.production.shop",
            **self.provider.environ,
        )
        self.run("migrate")
        tools = [
            {"type": "function", "name": name, "slow": True, "timeout_s": 30}
            for name in ("look", "book")
        ]
        (folder / "tools.json").write_text(json.dumps(tools))
        self.run("import_tools", folder / "tools.json")

    def start(self, program):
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


@pytest.fixture
def site(tmp_path, postgres, redis):
    with ExitStack() as stack:
        yield Site(tmp_path, stack, postgres, redis)
