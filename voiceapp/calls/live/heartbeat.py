"""Saving a live call's row, which shows that its server is alive, and reading who has the call."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from voiceapp.calls.live.dead_calls import LEASE
from voiceapp.calls.live.provider_connection import ProviderConnection, why_not_pay
from voiceapp.calls.models import Call
from voiceapp.calls.record.timeline import Timeline
from voiceapp.runtime.database import DATABASE_DOWN, in_database

HEARTBEAT_S = LEASE.beat_s
WITH_STAFF_S = 2.0  # in the queue, or with an operator

Holder = tuple[str, int | None]  # the call's state, and its operator's id


class Heartbeat:
    def __init__(self, timeline: Timeline, connection: ProviderConnection) -> None:
        self._call, self._timeline, self._connection = timeline.call, timeline, connection
        self._hurry = asyncio.Event()

    def beat_now(self) -> None:
        self._hurry.set()

    async def holders(self) -> AsyncIterator[Holder]:
        """Who has the call, at each beat."""
        await self._timeline.announce()
        while True:
            pause_s = HEARTBEAT_S if self._call.state == Call.State.AGENT else WITH_STAFF_S
            with suppress(TimeoutError):
                async with asyncio.timeout(pause_s):
                    await self._hurry.wait()
            self._hurry.clear()
            self._call.paid_seconds = self._connection.paid_s
            with suppress(*DATABASE_DOWN):  # a call outlives a restart of it
                believed = self._holder()
                holder, spent = await in_database(self._beat, believed)
                if believed == self._holder():  # or a transfer has overtaken this beat
                    yield holder
                if spent:
                    self._connection.stop_paying(spent)

    def _holder(self) -> Holder:
        return self._call.state, self._call.operator_id

    def _beat(self, holder: Holder) -> tuple[Holder, str]:
        if not self._timeline.update(only_if={"state": holder[0], "operator": holder[1]}):
            self._timeline.update()
            row = Call.objects.filter(pk=self._call.pk).values_list("state", "operator")
            holder = row.first() or (Call.State.ENDED, None)
        return holder, why_not_pay(self._call.address)
