import asyncio
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.fakes.voice import silence
from tests.support.talk import Talk, ready_made_tools
from tools.definitions.spec import ToolSpec
from tools.language.model_files import ModelMissing
from voiceapp.conversation import commands, events
from voiceapp.conversation.history import ToolUse
from voiceapp.conversation.transcript import Transcript
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.hearing import echo, listener
from voiceapp.providers.builtin.provider import BuiltinProvider

CHECK_ORDER = ToolSpec(
    "check_order",
    "Gives the status of an order.",
    {
        "properties": {"order_number": {"type": "string", "format": "order-number"}},
        "required": ["order_number"],
    },
    examples={
        "en": ["Where is my order?", "Has my parcel shipped?", "Check order 5", "Track my order"],
        "fr": ["Où en est ma commande ?", "Mon colis est-il parti ?", "Suivre ma commande"],
    },
    reply={"en": "{summary}", "fr": "{summary}"},
)
SETUP = Setup(tools=[CHECK_ORDER])


class Engine:
    """The real provider and models, with the test in the session's place."""

    def __init__(self, setup):
        self.events = []
        self.transcript = Transcript()
        self._read_up_to = 0
        self._news = asyncio.Event()
        self.provider = BuiltinProvider(setup, self._take)
        self.running = asyncio.create_task(self.provider.run())
        self.running.add_done_callback(lambda _: self._news.set())

    def hear(self, *sounds, then_silence_s=2):
        self.provider.hear(b"".join(sounds) + silence(then_silence_s))

    async def next(self, kind, **fields):
        """The next unread event of this kind, with these fields."""
        async with asyncio.timeout(120):
            while True:
                while self._read_up_to < len(self.events):
                    event = self.events[self._read_up_to]
                    self._read_up_to += 1
                    if isinstance(event, kind) and replace(event, **fields) == event:
                        return event
                assert not self.running.done(), self.running.exception()
                self._news.clear()
                await self._news.wait()

    async def heard(self):
        return (await self.next(events.CallerTranscribed, final=True)).text

    async def response(self):
        """The events of the next response."""
        await self.next(events.ResponseStarted)
        start = self._read_up_to
        await self.next(events.ResponseFinished)
        return self.events[start : self._read_up_to - 1]

    async def is_interrupted(self):
        """By the sound of what it was given: that is judged at once, with no wait for a model."""
        for _ in range(10):
            await asyncio.sleep(0)
        return bool(self.count(events.SpeechStarted))

    async def has_judged(self):
        """Wait until it has decided what to make of all that it was given."""
        async with asyncio.timeout(120):
            while self.provider._listener.is_busy:
                await asyncio.sleep(0.01)

    def count(self, kind):
        return sum(isinstance(event, kind) for event in self.events)

    def _take(self, event):
        match event:
            case events.CallerTranscribed(item_id, text, final, distorted):
                self.transcript.reserve(item_id, "caller").distorted = distorted
                self.transcript.revise(item_id, "caller", text, final=final)
            case events.AgentTranscribed(_, item_id, text, final, by_rules):
                self.transcript.reserve(item_id, "agent").by_rules = by_rules
                self.transcript.revise(item_id, "agent", text, final=final)
            case events.ToolRequested(tool_call_id, name, arguments):
                self.transcript.use_tool(ToolUse(tool_call_id, name, arguments))
        self.events.append(event)
        self._news.set()


@pytest.fixture(scope="session")
def english():
    BuiltinProvider.prepare(SETUP)


@pytest.fixture(scope="session")
def french():
    with suppress(ModelMissing):  # the voice, which not every mirror of the hub has
        BuiltinProvider.prepare(replace(SETUP, language="fr"))


@pytest.fixture
def clock(monkeypatch):
    """Time stands at `clock.now` for the engine's ears, however slow this machine is."""
    clock = SimpleNamespace(now=100.0, monotonic=lambda: clock.now)
    for module in (echo, listener):
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.fixture
async def start(english):
    """`await start(language="fr")` gives an engine that is ready, with that change of setup."""
    engines = []

    async def start(history=(), **changes):
        engines.append(engine := Engine(replace(SETUP, **changes)))
        await engine.next(events.ProviderReady)
        engine.transcript.items += history
        engine.provider.send(commands.Replay(engine.transcript.items))
        return engine

    yield start
    for engine in engines:
        engine.running.cancel()
        await asyncio.wait([engine.running])


@pytest.fixture
async def engine(start):
    return await start()


@pytest.fixture
def talk_with():
    """`talk_with(check_order=[output, ...])`: each tool gives its outputs in turn, then "Done."."""

    def start(*added, language="en", languages=("en", "fr"), **outputs):
        async def run_tool(name, arguments):
            return outputs[name].pop(0) if outputs.get(name) else {"summary": "Done."}

        return Talk(Setup(language, languages, tools=[*ready_made_tools(), *added]), run_tool)

    return start


@pytest.fixture
def stock_tool():
    """As staff would add it in the admin."""

    def make(properties=None, *, optional=(), reply=""):
        properties = properties or {}
        required = [name for name in properties if name not in optional]
        return ToolSpec(
            "check_stock",
            "Says whether a product is in stock.",
            {"type": "object", "properties": properties, "required": required},
            examples={
                "en": [
                    "Is the blue kettle in stock?",
                    "Do you have the oak table available?",
                    "Have you got any desk lamps left?",
                    "When will the wool blanket be back in stock?",
                    "Check the stock",
                ]
            },
            reply={"en": reply},
        )

    return make
