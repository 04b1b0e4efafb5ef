"""A short real exchange with a provider: the agent's own settings, a tool call, and an answer."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import replace

from tools.definitions.spec import ToolSpec
from tools.language import packs
from tools.language.model_files import ModelMissing
from tools.results import from_json
from voiceapp.conversation import commands, events
from voiceapp.conversation.audio import seconds
from voiceapp.conversation.history import Item, Message, ToolUse
from voiceapp.doctor.findings import Finding, fault, ok
from voiceapp.providers.base import Provider, ProviderError, Setup

TIMEOUT_S = 30
QUESTION = "Please run the line test, and tell me its result."
ANSWER = "The line is working."
RESULT = from_json({"summary": ANSWER})
LINE_TEST = ToolSpec(
    "line_test",
    "Tests the line. Call it at once when the caller asks for the line test.",
    {"type": "object", "properties": {}},
    examples={language: [QUESTION] for language in packs.languages()},
    reply=dict.fromkeys(packs.languages(), "{summary}"),
)


def try_provider(provider: type[Provider], setup: Setup) -> Iterator[Finding]:
    setup = replace(setup, tools=[LINE_TEST, *setup.tools])
    exchange = TrialExchange(provider, setup)
    try:
        provider.prepare(setup)
        asyncio.run(asyncio.wait_for(exchange.run(), TIMEOUT_S))
    except (ModelMissing, ProviderError) as error:
        exchange.findings.append(fault(str(error)))
    except TimeoutError:
        waited = f"{provider.label} did not {exchange.awaited} within {TIMEOUT_S} seconds."
        exchange.findings.append(fault(f"{waited} Check the agent's model, and try again."))
    yield from exchange.findings


class TrialExchange:
    def __init__(self, provider: type[Provider], setup: Setup) -> None:
        self.findings: list[Finding] = []
        self.awaited = "accept the agent's settings"
        self._events: asyncio.Queue[events.Event] = asyncio.Queue()
        self._provider = provider(setup, self._events.put_nowait)

    async def run(self) -> None:
        tasks = [asyncio.create_task(self._provider.run()), asyncio.create_task(self._talk())]
        try:
            finished, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finished.pop().result()
        finally:
            for task in tasks:
                task.cancel()
        self.awaited = "say a fixed phrase"
        clip = await self._provider.render(self._provider.setup, ANSWER)
        self._passed(f"said a fixed phrase, {seconds(clip):.1f} s long.")

    async def _talk(self) -> None:
        began = time.monotonic()
        await self._until(events.ProviderReady)
        self._passed(f"accepted the agent's settings in {_ms_since(began)} ms.")

        self.awaited = "call a tool"
        history: list[Item] = [Message("caller", QUESTION)]
        self._provider.send(commands.Replay(history))
        began = time.monotonic()
        reply = await self._response()
        calls = [event for event in reply if isinstance(event, events.ToolRequested)]
        if not calls:
            raise ProviderError(
                f'{self._provider.label} called no tool, and said "{_words(reply)}". '
                "Check that the agent's model can call tools, and that its instructions let it."
            )
        self._passed(f"called {calls[0].name} in {_ms_since(began)} ms.")

        self.awaited = "speak the tool's result"
        for call in dict.fromkeys(calls):  # no real tool is ever run
            history.append(ToolUse(call.tool_call_id, call.name, call.arguments, RESULT))
            self._provider.send(commands.SubmitOutput(call.tool_call_id, RESULT))
        reply = await self._response()
        if not any(isinstance(event, events.AudioReceived) for event in reply):
            raise ProviderError(
                f"{self._provider.label} sent no audio. Check the agent's model and voice."
            )
        self._passed(f'spoke the result: "{_words(reply)}"')

    async def _response(self) -> list[events.Event]:
        self._provider.send(commands.RequestResponse())
        return await self._until(events.ResponseFinished)

    async def _until(self, kind: type[events.Event]) -> list[events.Event]:
        happened = []
        while not isinstance(event := await self._events.get(), kind):
            happened.append(event)
            if isinstance(event, events.TroubleNoted):
                self.findings.append(fault(event.text))
        return happened

    def _passed(self, what: str) -> None:
        self.findings.append(ok(f"{self._provider.label} {what}"))


def _words(reply: list[events.Event]) -> str:
    said = {each.item_id: each.text for each in reply if isinstance(each, events.AgentTranscribed)}
    return " ".join(said.values())


def _ms_since(moment: float) -> int:
    return round(1000 * (time.monotonic() - moment))
