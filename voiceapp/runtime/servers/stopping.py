"""Stopping a server without cutting anyone off in mid-word."""

import asyncio
import signal
import sys
from collections.abc import Callable
from typing import Any

from django.conf import settings

from voiceapp.calls.agents import phrases
from voiceapp.calls.entry import admission
from voiceapp.calls.live.session import live_sessions
from voiceapp.conversation.events import EndOrdered
from voiceapp.conversation.turn import LAST_WORDS_S


def stop_on_signals(loop: asyncio.AbstractEventLoop, stop: Callable[[], None]) -> None:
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
        session.handle(EndOrdered("restart", session.words(phrases.RESTARTING)))
    await _until_no_calls(LAST_WORDS_S)


async def _until_no_calls(patience_s: float) -> None:
    loop = asyncio.get_running_loop()
    deadline = loop.time() + patience_s
    while live_sessions and loop.time() < deadline:
        await asyncio.sleep(0.1)
