import asyncio
import queue
import threading
from contextlib import suppress

import pytest

from tests.fakes.realtime.server import PATIENCE_S
from voiceapp.conversation.events import ProviderLost, ProviderReady
from voiceapp.providers.base import ProviderError, Setup
from voiceapp.providers.catalogue import provider_named


class Client:
    """The realtime client on a loop of its own, with the test in the place of a session."""

    def __init__(self, dialect, setup):
        self.seen = []
        self._events = queue.Queue()
        self._provider = provider_named(dialect)(setup, self._events.put)
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(self._run())
        self._thread = threading.Thread(target=self._work)
        self._thread.start()

    def next(self, kind):
        """The next event of this kind. Those before it are only kept in `seen`."""
        while True:
            self.seen.append(event := self._events.get(timeout=PATIENCE_S))
            if isinstance(event, kind):
                return event
            assert not isinstance(event, ProviderLost), event

    def all(self, kind):
        return [event for event in self.seen if isinstance(event, kind)]

    def send(self, *commands):
        for command in commands:
            self._loop.call_soon_threadsafe(self._provider.send, command)

    def hear(self, audio):
        self._loop.call_soon_threadsafe(self._provider.hear, audio)

    def stop(self):
        with suppress(RuntimeError):  # the loop is closed already
            self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join()
        while not self._events.empty():
            self.seen.append(self._events.get())

    async def _run(self):
        try:
            await self._provider.run()
        except ProviderError as error:
            self._events.put(ProviderLost(str(error), error.retry))
            await asyncio.Future()

    def _work(self):
        with suppress(asyncio.CancelledError):
            self._loop.run_until_complete(self._task)
        if leftovers := asyncio.all_tasks(self._loop):
            self._loop.run_until_complete(asyncio.wait(leftovers))
        self._loop.close()


@pytest.fixture
def start():
    """Start a client of a fake provider, for an agent with these settings."""
    clients = []

    def start(provider, **setup):
        clients.append(Client(provider.dialect, Setup(**setup)))
        return clients[-1]

    yield start
    for client in clients:
        client.stop()


@pytest.fixture
def connect(start):
    """The same, and wait until it is ready. Gives the client and the provider's side."""

    def connect(provider, **setup):
        client = start(provider, **setup)
        client.next(ProviderReady)
        return client, provider.connection()

    return connect
