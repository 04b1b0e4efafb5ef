"""What we add to a tool's own time: from a provider's tool call to its output, on real sockets.

`python -m tests.benchmarks.tool_runs`. Each tool here answers at once, on loopback.
"""

import json
import statistics
import tempfile
import time
from pathlib import Path

from tools.registry import ToolContext, tool

CALLS, RUNS_A_CALL = 5, 20


@tool
def quick(context: ToolContext, item: str) -> dict:
    """Answers at once, on a thread."""
    return {"summary": item}


@tool
def queued(context: ToolContext, item: str) -> dict:
    """Answers at once, on the Celery worker."""
    return {"summary": item}


def equip(installation, folder, web, workshop):
    from tools.kinds.mcp import McpServer
    from tools.models import ToolConfig

    http = {"type": "function", "http": {"url": web.url}}
    declarations = [
        {"type": "function", "name": "quick"},
        {"type": "function", "name": "queued", "slow": True},
        http | {"name": "http_quick", "slow": False},
        http | {"name": "http_queued"},
        {"type": "mcp", "name": "mcp", "server_url": workshop.url},
    ]
    (path := Path(folder) / "tools.json").write_text(json.dumps(declarations))
    installation.run("import_tools", path)
    McpServer(server := ToolConfig.objects.get(name="mcp")).discover()
    server.server_tools.update(enabled=True)
    ToolConfig.objects.update(enabled=True)


def times_ms(provider, url, name, arguments):
    from tests.support.caller import Caller

    for _ in range(CALLS):
        caller = Caller(url)
        model = provider.connection()
        caller.ask("Hello")  # the fake takes a second to load its schemas, the first time
        for _ in range(RUNS_A_CALL):
            with model.turn("Go on") as response:
                began = time.perf_counter()
                output = model.output(response.call(name, **arguments))
                yield 1000 * (time.perf_counter() - began)
            assert "error" not in output, output
            caller.hears(output["summary"])
        caller.hang_up()


def main():
    from tests.fakes.realtime import FakeProvider
    from tests.support.scratch import demo_installation
    from tests.tools.servers import WebServer, Workshop

    web, workshop = WebServer(), Workshop()
    web.answers({"summary": "Four left."})
    variables = {
        "VOICEAPP_TOOL_MODULES": "tests.benchmarks.tool_runs",
        "VOICEAPP_ALLOWED_PRIVATE_HOSTS": f"{web.host},{workshop.host}",
    }
    with (
        FakeProvider("xai") as provider,
        demo_installation(**provider.environ, **variables) as installation,
        tempfile.TemporaryDirectory() as folder,
    ):
        equip(installation, folder, web, workshop)
        with installation.server() as server:
            for name in ("quick", "queued", "http_quick", "http_queued", "mcp_opening_hours"):
                arguments = {"item": "bell"} if name in ("quick", "queued") else {}
                first, *times = times_ms(provider, server.url, name, arguments)
                print(
                    f"{name:18} median {statistics.median(times):5.1f} ms, "
                    f"p95 {statistics.quantiles(times, n=20)[-1]:5.1f} ms, first {first:4.0f} ms"
                )


if __name__ == "__main__":
    main()
