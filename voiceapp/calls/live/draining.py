"""Ending the calls of a server that is stopping."""

import asyncio
import time

from voiceapp.calls.agents import phrases
from voiceapp.calls.live.session import live_sessions
from voiceapp.conversation.events import EndOrdered
from voiceapp.conversation.turn import LAST_WORDS_S


async def drain_calls(timeout_s: float) -> None:
    """Wait for the live calls to finish, then end those that are left with an apology."""
    await _until_no_calls(timeout_s)
    for session in list(live_sessions):
        session.handle(EndOrdered("restart", session.words(phrases.RESTARTING)))
    await _until_no_calls(LAST_WORDS_S)


async def _until_no_calls(timeout_s: float) -> None:
    deadline = time.monotonic() + timeout_s
    while live_sessions and time.monotonic() < deadline:
        await asyncio.sleep(0.1)
