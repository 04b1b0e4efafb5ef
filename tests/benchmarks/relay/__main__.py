"""voiceapp, as shipped, beside the OpenAI Agents SDK: the same provider, callers and machine.

    python -m tests.benchmarks.relay                    five paired runs of 50 calls
    python -m tests.benchmarks.relay --only uvicorn --calls 100 --seconds 600 --runs 1

Linux only. The first run installs the peer into a virtual environment of its own: in the user's
cache, or in the folder that PEER_VENV names.
"""

import argparse
import asyncio
import gc
import json
import statistics
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import psutil
import uvloop
from picows import ws_connect, ws_create_server

from tests.benchmarks.peers import python_with
from tests.benchmarks.relay.ends import CYCLE_S, Caller, Model, Samples
from tests.support.caller import post_call
from tests.support.programs import Installation, Program, free_port

PEER = ["openai-agents[realtime]==0.30.0", "fastapi", "uvicorn[standard]"]
RELAYS = ["peer", "uvicorn", "daphne"]
SLOW_TOOL_S = 8


class Scene:
    """One relay, the provider behind it, and what has been measured."""

    def __init__(self):
        self.samples, self.tool_s, self.tool_called_at = Samples(), 0, None

    @asynccontextmanager
    async def calls(self, number):
        lines = []
        for _ in range(number):
            url = await asyncio.to_thread(self.socket_url)
            lines.append((await ws_connect(lambda: Caller(self), url))[0])
            await asyncio.sleep(0.023)  # out of step with one another
        yield
        for line in lines:
            line.disconnect()
        await asyncio.sleep(0.5)


def peer(scene, provider_url, _folder):
    python = python_with("benchmark-peer", PEER)
    port = free_port()
    scene.socket_url = lambda: f"ws://127.0.0.1:{port}/call"
    return Program([python, Path(__file__).with_name("peer.py"), str(port), provider_url], port)


def voiceapp(scene, provider_url, folder, server):
    installation = Installation(
        folder,
        VOICEAPP_PROVIDER="openai",
        OPENAI_API_KEY="none",
        OPENAI_REALTIME_URL=provider_url,
        VOICEAPP_TOOL_MODULES="tests.benchmarks.relay.lookup",
        VOICEAPP_MAX_CALLS="1000",
        VOICEAPP_PAID_MINUTES_PER_DAY="1000000",
    )
    (declaration := folder / "lookup.json").write_text('{"type": "function", "name": "lookup"}')
    installation.run("import_tools", declaration)
    program = installation.server("--server", server)
    scene.socket_url = lambda: post_call(program.url).json()["socket_url"]
    return program


async def measure(relay, calls, seconds):
    scene, port = Scene(), free_port()
    provider = await ws_create_server(lambda _: Model(scene), "127.0.0.1", port)
    url = f"ws://127.0.0.1:{port}/v1/realtime"
    with tempfile.TemporaryDirectory() as folder:
        where = (scene, url, Path(folder))
        with peer(*where) if relay == "peer" else voiceapp(*where, relay) as program:
            scene.tool_s = SLOW_TOOL_S  # this call also warms the relay up
            async with scene.calls(1):
                await asyncio.sleep(SLOW_TOOL_S + 4.5)
            silence_s, scene.tool_s = max(scene.samples.silence), 0
            async with scene.calls(calls):
                await asyncio.sleep(CYCLE_S / 2 + 1)
                figures = await watch(scene, psutil.Process(program.process.pid), calls, seconds)
    provider.close()
    return figures | {"longest_silence_s": silence_s}


async def watch(scene, process, calls, seconds):
    def cpu_s():
        return time.clock_gettime((~process.pid << 3) | 2)  # as clock_getcpuclockid(3) gives

    samples = scene.samples = Samples()
    cpu_before, began, memory = cpu_s(), time.monotonic(), []
    for _ in range(5):
        await asyncio.sleep(seconds / 5)
        memory.append(process.memory_info().rss / 2**20)
    scene.samples = Samples()
    return {
        "calls_per_core": calls * (time.monotonic() - began) / (cpu_s() - cpu_before),
        "tool_turn_p50_ms": 1000 * np.percentile(samples.tool_turn, 50),
        "up_p99_ms": 1000 * np.percentile(samples.up, 99),
        "down_p99_ms": 1000 * np.percentile(samples.down, 99),
        "up_delivered": len(samples.up) / samples.sent_up,
        "down_delivered": len(samples.down) / samples.sent_down,
        "faults": samples.faults,
        "memory_first_mib": memory[0],
        "memory_last_mib": memory[-1],
    }


def report(runs):
    """Medians and, in brackets, the median of each run's ratio to the peer's."""
    print(f"{'':20}" + "".join(f"{relay:>20}" for relay in runs[0]))
    for figure in next(iter(runs[0].values())):
        cells = []
        for relay in runs[0]:
            cell = f"{statistics.median(run[relay][figure] for run in runs):.5g}"
            if relay != "peer" and "peer" in runs[0] and figure.endswith(("_core", "_ms", "_s")):
                ratios = (run[relay][figure] / run["peer"][figure] for run in runs)
                cell += f" ({statistics.median(ratios):.2f}x)"
            cells.append(f"{cell:>20}")
        print(f"{figure:20}" + "".join(cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=RELAYS, default=RELAYS)
    parser.add_argument("--calls", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=CYCLE_S)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    gc.disable()  # a pause of ours would pass for the relay's
    runs = []
    for _ in range(options.runs):
        runs.append(
            {
                relay: uvloop.run(measure(relay, options.calls, options.seconds))
                for relay in options.only
            }
        )
        print(json.dumps(runs[-1]), file=sys.stderr)
    report(runs)


main()
