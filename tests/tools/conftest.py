import json

import pytest

from tests.tools.servers import WebServer, Workshop
from tools import running
from tools.definitions.toolbox import toolbox_for
from tools.registry import ToolContext
from voiceapp.calls.agents.tool_import import import_for


@pytest.fixture
def start(settings):
    """`start(server)` allows tools to reach it, and stops it after the test."""
    servers = []

    def allow(server):
        servers.append(server)
        settings.ALLOWED_PRIVATE_HOSTS = [*settings.ALLOWED_PRIVATE_HOSTS, server.host]
        return server

    yield allow
    for server in servers:
        server.stop()


@pytest.fixture
def web(start):
    return start(WebServer())


@pytest.fixture
def workshop(start):
    return start(Workshop())


@pytest.fixture
def declare(agent):
    """`declare(type=..., ...)` imports one declaration for the default agent."""
    return lambda **declaration: import_for(agent, json.dumps(declaration))[0].config


@pytest.fixture
def use():
    """`use(config, arguments)` runs a config's only tool, or the one named, as a call would."""

    def run(config, arguments=None, tool=None, **context):
        config.refresh_from_db()
        found = toolbox_for([config]).tools[tool or config.name]
        context = ToolContext(**{"run_id": "run-1", **context})
        return running.run(found, context, arguments or {}).json

    return run
