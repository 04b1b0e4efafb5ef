"""Passing a call between the agent, the queue and an operator."""

import asyncio
from contextlib import suppress
from typing import Any

from django.conf import settings

from voiceapp.calls.agents import phrases
from voiceapp.calls.live import control
from voiceapp.calls.live.heartbeat import Heartbeat
from voiceapp.calls.live.interface import LiveCall
from voiceapp.calls.live.outage import Outage
from voiceapp.calls.live.take_over import TakeOver
from voiceapp.calls.models import Call
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.runtime.database import DATABASE_DOWN, in_database

QUEUE_POLL_S = 2.0
SAY_PLACE_EVERY_S = 30.0

State = Call.State


class Handover:
    def __init__(self, session: LiveCall, heartbeat: Heartbeat) -> None:
        self.outage: Outage | None = None  # while no provider is left
        self.take_over: TakeOver | None = None  # while an operator has the call
        self._session, self._call, self._heartbeat = session, session.call, heartbeat
        self._queueing: asyncio.Task[None] | None = None

    async def watch(self) -> None:
        """The call's row says who has it. A message from the desk only makes us look sooner."""
        async for holder in self._heartbeat.holders():
            if self.take_over and holder != (State.OPERATOR, self._call.operator_id):
                take_over, self.take_over = self.take_over, None
                await take_over.finish()  # whoever comes next is to know the last words
            self._follow(*holder)

    async def transfer(self, destination: str) -> None:
        if destination == "phone" or self._call.is_rehearsal:
            # The carrier asks where to send the caller as soon as the socket closes.
            await in_database(Call.objects.filter(pk=self._call.pk).update, end_reason="forwarded")
            self._session.handle(on.EndOrdered("forwarded"))
        elif await in_database(control.enqueue, self._call.id):
            self._follow(State.QUEUED, None)
        self._heartbeat.beat_now()

    async def go_on_without_provider(self) -> None:
        self.outage = outage = Outage(self._session)
        if destination := await outage.apologise_and_find_a_person():
            await self.transfer(destination)
        else:
            await self._end_with_callback(outage)

    async def _end_with_callback(self, outage: Outage) -> None:
        last_words = phrases.WE_WILL_CALL if await outage.take_number() else phrases.GOODBYE
        if self._call.state == State.AGENT and self.outage is outage:
            self._session.handle(on.EndOrdered("failed", self._session.words(last_words)))

    def _follow(self, state: str, operator_id: int | None) -> None:
        session, call, before = self._session, self._call, self._call.state
        if state == before and (state != State.OPERATOR or operator_id == call.operator_id):
            return
        call.state, call.operator_id = state, operator_id
        if self._queueing:
            self._queueing.cancel()
        match state:
            case State.QUEUED:
                session.handle(on.AgentSuspended(on_hold=True))
                session.send(do.ShowState("queued", call.language))
                self._queueing = session.spawn(self._wait_in_queue())
            case State.OPERATOR:
                session.handle(on.AgentSuspended(on_hold=False))
                session.send(do.ShowState("operator", call.language))
                self._say(phrases.OPERATOR_JOINED)
                self.take_over = TakeOver(session)
            case State.AGENT:
                session.send(do.ShowState("agent", call.language))
                self._resume(nobody_came=before == State.QUEUED)
            case _:
                session.end("closed")

    def _resume(self, *, nobody_came: bool) -> None:
        session = self._session
        if nobody_came and self.outage:
            session.handle(on.AgentSuspended(on_hold=False))
            session.spawn(self._end_with_callback(self.outage))
            return
        self.outage = None
        session.handle(on.AgentResumed())
        offer = session.profile.toolbox.named_for("callback") if nobody_came else ""
        self._say(phrases.NOBODY_CAME if offer else phrases.AGENT_IS_BACK, offer)

    async def _wait_in_queue(self) -> None:
        loop, told, told_at = asyncio.get_running_loop(), 0, 0.0
        gives_up_at = loop.time() + settings.MAX_QUEUE_SECONDS
        while True:
            with suppress(*DATABASE_DOWN):
                if loop.time() >= gives_up_at:
                    await in_database(control.leave_queue, self._call.id)
                    self._heartbeat.beat_now()
                place = await in_database(_place, self._call)
                if place and (place != told or loop.time() - told_at > SAY_PLACE_EVERY_S):
                    told, told_at = place, loop.time()
                    phrase = phrases.PLEASE_HOLD if self.outage else phrases.PLACE_IN_QUEUE
                    text = self._session.words(phrase) % {"place": place}
                    self._session.handle(on.PhraseOrdered(text))
            await asyncio.sleep(QUEUE_POLL_S)

    def _say(self, phrase: Any, offer: str = "") -> None:
        text = self._session.words(phrase)
        self._session.handle(on.PhraseOrdered(text, remember=True, offer=offer))


def _place(call: Call) -> int:
    waiting = list(control.queue().values_list("pk", flat=True))
    return waiting.index(call.pk) + 1 if call.pk in waiting else 0
