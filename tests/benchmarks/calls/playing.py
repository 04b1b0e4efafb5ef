"""Installs the shop, and plays typed calls through the real session. Django must be set up."""

import asyncio
import json
import time

from django.conf import settings
from django.core.management import call_command

from orders.cases.exporting import as_json
from orders.models import Case, Order, Shop
from orders.store.writing import save_orders
from tests.benchmarks.calls import shop
from tests.benchmarks.calls.caller import Caller, Proposal
from tests.benchmarks.calls.judge import Record, Turn
from tools.documents import library
from tools.results import Done, Error, NeedsConfirmation, NeedsInput, offer_arguments
from voiceapp.calls.agents import warmup
from voiceapp.calls.entry.admission import admit, claim, token_for
from voiceapp.calls.live.session import Session
from voiceapp.calls.models import Agent, Call
from voiceapp.conversation import commands, events
from voiceapp.conversation.history import ToolUse
from voiceapp.desk.reports import counting
from voiceapp.runtime.database import in_database
from voiceapp.runtime.publishing import publish_through
from voiceapp.runtime.worker import start_embedded_worker

TURN_TIMEOUT_S = 180  # the first turn in a language waits for the classifier to be trained


def install(scenarios):
    # With no voice the agent answers in captions, so nothing is synthesised or waited for.
    settings.VOICES = dict.fromkeys(settings.VOICES, "none")
    call_command("migrate", verbosity=0)
    Agent.objects.update(languages=list(shop.COUNTRIES))
    fernhill = Shop.objects.create(
        name="Fernhill Outdoors", slug="fernhill", return_window_days=shop.RETURN_WINDOW_DAYS
    )
    save_orders(fernhill, [order for scenario in scenarios for order in scenario.orders])
    for scenario in scenarios:
        if scenario.history.case:
            kind, state = scenario.history.case
            order = Order.objects.get(number=scenario.order.number)
            Case.objects.create(
                order=order, kind=kind, state=state, identity_confirmed=True, call_id="earlier"
            )
    agent = Agent.objects.named(None)
    for profile in warmup.profiles(agent):
        if problem := profile.provider.problem(profile.setup):
            raise SystemExit(problem)
    for path in map(shop.faq, shop.COUNTRIES):
        library.index(library.add_document(path.name, path.read_bytes(), title="FAQ").pk)
    start_embedded_worker()
    return agent


async def play(agent, scenario):
    """The call's record, and the processor time that each turn took to choose."""
    publish_through(asyncio.get_running_loop())
    call = await in_database(_dial, agent, scenario)
    captions = {}

    def receive(command):
        if isinstance(command, commands.Caption) and command.speaker in ("agent", "line"):
            captions[command.key] = command.text
        elif isinstance(command, commands.SendMark):
            asyncio.get_running_loop().call_soon(session.handle, events.MarkPlayed(command.name))

    async def until_listening():
        async with asyncio.timeout(TURN_TIMEOUT_S):
            while not (session.turn.is_listening or running.done()):
                await asyncio.sleep(0.002)

    session = await WatchedSession.open(call, receive)
    running = asyncio.create_task(session.run())
    await until_listening()
    caller, record = Caller(scenario), Record(tools=session.tools)
    words = caller.opening()
    while words and not record.hung_up:
        captions.clear()
        session.type(words)
        await until_listening()
        heard = " ".join(captions.values())
        record.turns.append(Turn(words, heard, next(iter(caller.facts), "")))
        record.cases, record.hung_up = await in_database(_cases, call), running.done()
        words = caller.reply(record, _proposal(session.turn.transcript.items, heard))
    record.restated = caller.has_restated
    session.handle(events.CallerLeft())
    await running
    record.reported = await in_database(_reported, call)
    return record, session.choosing_ms


class WatchedSession(Session):
    """Notes the tools chosen, and the time from a typed turn to the first word or tool."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.tools, self.choosing_ms, self._typed_at = set(), [], None

    def type(self, words):
        self._typed_at = time.process_time()
        self.handle(events.CallerTyped(words))

    def handle(self, event):
        is_tool = isinstance(event, events.ToolChosen | events.ToolRequested)
        if is_tool:
            self.tools.add(event.name)
        if self._typed_at and (is_tool or isinstance(event, events.AgentTranscribed)):
            self.choosing_ms.append(1000 * (time.process_time() - self._typed_at))
            self._typed_at = None
        super().handle(event)


def _dial(agent, scenario):
    email = scenario.order.email if scenario.is_signed_in else ""
    call = admit(agent, channel=Call.Channel.TERMINAL, language=scenario.language, email=email)
    return claim(token_for(call))


def _reported(call):
    counting.count_ended_calls()
    call.refresh_from_db()
    return Call.Outcome.WITH_STAFF if call.outcome == Call.Outcome.CALLBACK else call.outcome


def _cases(call):
    return [as_json(case) for case in Case.objects.filter(call_id=str(call.id))]


def _proposal(history, heard):
    """The read-back or tool's offer that the agent's words end with."""
    for use in reversed([item for item in history if isinstance(item, ToolUse)]):
        match use.result:
            case NeedsConfirmation(read_back=words) if _ends_with(heard, words):
                return Proposal(use.name, json.loads(use.arguments), words)
            case NeedsInput(message=words) if not words.endswith("?"):
                continue
            case Done(offer_question=words, offer=tool) | Error(message=words, offer=tool):
                if tool and _ends_with(heard, words):
                    return Proposal(tool, offer_arguments(use.result))
    return None


def _ends_with(heard, words):
    """Captions have plain spaces where French has non-breaking ones."""
    return " ".join(heard.split()).endswith(" ".join(words.split()))
