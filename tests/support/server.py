"""The real application on a thread of the test's process, so that it shares its settings."""

import asyncio
import socket
import threading
from math import ceil

from tests.support import clock
from tests.support.waiting import eventually
from voiceapp.asgi import application
from voiceapp.calls.live.session import live_sessions
from voiceapp.calls.record.timeline_writer import writer
from voiceapp.providers.realtime.websocket import PING_AFTER_S
from voiceapp.runtime.publishing import publish_through
from voiceapp.runtime.servers.uvicorn import server_for
from voiceapp.runtime.worker import start_embedded_worker

STEP_S = 0.05


class LiveServer:
    def __init__(self):
        start_embedded_worker()
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.loop = clock.EventLoop()
        serving = server_for(application).serve([listener])
        threading.Thread(target=self.loop.run_until_complete, args=[serving], daemon=True).start()

    def take_over_publishing(self):
        publish_through(self.loop)

    def let_pass(self, seconds):
        """Skip a wait. What falls due meanwhile happens in its order."""
        assert seconds < PING_AFTER_S, "A ping might time out before its answer had arrived."

        async def step_through():
            for _ in range(ceil(seconds / STEP_S)):
                clock.skip(STEP_S)
                await asyncio.sleep(0.001)

        asyncio.run_coroutine_threadsafe(step_through(), self.loop).result()

    def end_calls(self):
        def end_all():
            for session in list(live_sessions):
                self.loop.call_soon_threadsafe(session.end, "closed")
            return not live_sessions

        eventually(end_all)
        writer.flush().result()
