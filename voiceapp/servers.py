"""Running the application under daphne or uvicorn, and stopping it gently."""

import asyncio
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from django.conf import settings

from voiceapp.calls import admission, lines
from voiceapp.calls.session import live_sessions
from voiceapp.conversation.events import EndOrdered

MAX_FRAME_BYTES = 2**20
# A client that has stopped reading answers no ping, which is how it is found and dropped.
PING_EVERY_S = PING_TIMEOUT_S = 10
LAST_WORDS_S = 10


def run_daphne(application: Any, listener: socket.socket) -> None:
    # Importing it installs Twisted's reactor, which only this server may do.
    from daphne.server import Server, twisted_loop

    server = Server(
        application,
        endpoints=[f"fd:fileno={listener.detach()}"],
        signal_handlers=False,
        ping_interval=PING_EVERY_S,
        ping_timeout=PING_TIMEOUT_S,
        verbosity=0,
        # Otherwise a client that still sends, but no longer reads, passes for alive.
        ready_callable=lambda: server.ws_factory.setProtocolOptions(
            autoPingRestartOnAnyTraffic=False
        ),
    )
    _stop_on_signals(twisted_loop, server.stop)
    server.run()


def run_uvicorn(application: Any, listener: socket.socket) -> None:
    import uvicorn

    config = uvicorn.Config(
        application,
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,  # the application does this, for either server
        timeout_graceful_shutdown=2,
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,  # it costs a third more CPU, and audio hardly shrinks
        ws_ping_interval=PING_EVERY_S,
        ws_ping_timeout=PING_TIMEOUT_S,
    )
    server = uvicorn.Server(config)
    server.capture_signals = nullcontext  # type: ignore[assignment, method-assign]
    with asyncio.Runner(loop_factory=config.get_loop_factory()) as runner:
        _stop_on_signals(runner.get_loop(), lambda: setattr(server, "should_exit", True))
        runner.run(server.serve([listener]))


SERVERS = {"daphne": run_daphne, "uvicorn": run_uvicorn}


def _stop_on_signals(loop: asyncio.AbstractEventLoop, stop: Callable[[], None]) -> None:
    """SIGTERM lets calls finish first. Ctrl-C ends them now, with an apology."""

    async def drain_and_stop(patience_s: float) -> None:
        await _drain(patience_s)
        stop()

    def on_signal(number: int, _frame: Any) -> None:
        patience_s = settings.DRAIN_SECONDS if number == signal.SIGTERM else 0
        print("Stopping.", file=sys.stderr)
        asyncio.run_coroutine_threadsafe(drain_and_stop(patience_s), loop)

    signal.signal(signal.SIGTERM, on_signal)
    signal.signal(signal.SIGINT, on_signal)


async def _drain(patience_s: float) -> None:
    admission.draining.set()
    await _until_no_calls(patience_s)
    for session in list(live_sessions):
        session.handle(EndOrdered("restart", session.words(lines.RESTARTING)))
    await _until_no_calls(LAST_WORDS_S)


async def _until_no_calls(patience_s: float) -> None:
    loop = asyncio.get_running_loop()
    deadline = loop.time() + patience_s
    while live_sessions and loop.time() < deadline:
        await asyncio.sleep(0.1)
