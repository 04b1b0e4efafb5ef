"""The call's side of the desk: the queue, take-overs, and what staff send."""

import asyncio
import logging
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from channels.layers import get_channel_layer
from django.conf import settings
from redis import RedisError

from voiceapp.calls.agents import phrases
from voiceapp.calls.entry.admission import paid_minutes_are_spent
from voiceapp.calls.live import control
from voiceapp.calls.live.outage import CALLBACK_TOOL
from voiceapp.calls.live.provider_connection import MINUTES_SPENT
from voiceapp.calls.models import Call, Entry
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.runtime.database import DATABASE_DOWN, in_database
from voiceapp.runtime.publishing import subscription

if TYPE_CHECKING:
    from voiceapp.calls.live.session import Session

logger = logging.getLogger(__name__)

HEARTBEAT_S = 15.0
QUEUE_POLL_S = 2.0
SAY_PLACE_EVERY_S = 30.0

State = Call.State


class Handover:
    def __init__(self, session: "Session") -> None:
        self._session, self._call = session, session.call
        self._moved = asyncio.Event()
        self._queueing: asyncio.Task[None] | None = None

    async def watch(self) -> None:
        """Follow the call's row, and keep it alive. A message only makes us look sooner."""
        session = self._session
        session.spawn(self._read_messages())
        await session.timeline.announce()
        while True:
            pause_s = HEARTBEAT_S if self._call.state == State.AGENT else QUEUE_POLL_S
            with suppress(TimeoutError):
                async with asyncio.timeout(pause_s):
                    await self._moved.wait()
            self._moved.clear()
            self._call.paid_seconds = session.connection.paid_s
            with suppress(*DATABASE_DOWN):  # a call outlives a restart of it
                holder, minutes_are_spent = await in_database(self._beat)
                self._follow(*holder)
                if minutes_are_spent and session.connection.is_paid:
                    session.handle(on.ProviderLost(MINUTES_SPENT, retry=False))

    def _beat(self) -> tuple[tuple[str, int | None], bool]:
        """Save the row, and say who has the call now and whether the paid minutes are spent."""
        call = self._call
        holder = call.state, call.operator_id
        if not self._session.timeline.update(only_if={"state": holder[0], "operator": holder[1]}):
            self._session.timeline.update()
            row = Call.objects.filter(pk=call.pk).values_list("state", "operator")
            holder = row.first() or (State.ENDED, None)
        return holder, paid_minutes_are_spent()

    async def transfer(self, destination: str) -> None:
        """To where the transfer tool said: the `"phone"`, or else the queue."""
        session = self._session
        if destination == "phone" or self._call.is_rehearsal:
            # The carrier asks where to send the caller as soon as the socket closes.
            await in_database(session.timeline.update, end_reason="forwarded")
            session.handle(on.EndOrdered("forwarded"))
        elif await in_database(control.enqueue, self._call.id):
            self._follow(State.QUEUED, None)
        self._moved.set()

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
                self._say(phrases.OPERATOR_JOINED, remember=True)
            case State.AGENT:
                session.send(do.ShowState("agent", call.language))
                self._resume(nobody_came=before == State.QUEUED)
            case _:
                session.end("closed")

    def _resume(self, *, nobody_came: bool) -> None:
        session = self._session
        if nobody_came and session.outage:
            session.handle(on.AgentSuspended(on_hold=False))
            session.spawn(session.outage.take_number())
            return
        session.outage = None
        session.handle(on.AgentResumed())
        if nobody_came and CALLBACK_TOOL in session.profile.toolbox.tools:
            self._say(phrases.NOBODY_CAME, remember=True, offer=CALLBACK_TOOL)
        else:
            self._say(phrases.AGENT_IS_BACK, remember=True)

    async def _wait_in_queue(self) -> None:
        loop, told, told_at = asyncio.get_running_loop(), 0, 0.0
        gives_up_at = loop.time() + settings.MAX_QUEUE_SECONDS
        while True:
            with suppress(*DATABASE_DOWN):
                if loop.time() >= gives_up_at:
                    await in_database(control.leave_queue, self._call.id)
                    self._moved.set()
                place = await in_database(_place, self._call)
                if place and (place != told or loop.time() - told_at > SAY_PLACE_EVERY_S):
                    told, told_at = place, loop.time()
                    phrase = phrases.PLEASE_HOLD if self._session.outage else phrases.PLACE_IN_QUEUE
                    self._session.handle(
                        on.PhraseOrdered(self._session.words(phrase) % {"place": place})
                    )
            await asyncio.sleep(QUEUE_POLL_S)

    async def _read_messages(self) -> None:
        layer, group = get_channel_layer(), control.session_group(self._call.id)
        while True:
            try:
                async with subscription(layer, group) as channel:
                    while True:
                        self._take(await layer.receive(channel))
            except RedisError:
                logger.warning("The channel layer is unreachable")
                await asyncio.sleep(1)

    def _take(self, message: dict[str, Any]) -> None:
        session, call = self._session, self._call
        has_the_call = call.state == State.OPERATOR and message.get("operator") == call.operator_id
        match message:
            case {"type": "tool_finished", "run": run_id, "output": output}:
                session.dispatcher.deliver(run_id, output)
            case {"type": "moved"}:
                self._moved.set()
            case {"type": "listen", "listener": listener, "on": is_on}:
                session.listeners.listen(listener, on=is_on)
            case {"type": "hint", "text": text}:
                session.timeline.write(Entry.Kind.HINT, text)
                session.handle(on.HintGiven(text))
            case {"type": "spoken", "audio": audio} if has_the_call:
                session.send(do.Play(audio, "operator"))
            case {"type": "typed", "text": text} if has_the_call:
                session.handle(on.PhraseOrdered(text, remember=True, by_operator=True))
            case {"type": "hang_up"}:
                session.handle(on.EndOrdered("staff", session.words(phrases.GOODBYE)))

    def _say(self, phrase: Any, *, remember: bool = False, offer: str = "") -> None:
        self._session.handle(on.PhraseOrdered(self._session.words(phrase), remember, offer))


def _place(call: Call) -> int:
    waiting = list(control.queue().values_list("pk", flat=True))
    return waiting.index(call.pk) + 1 if call.pk in waiting else 0
