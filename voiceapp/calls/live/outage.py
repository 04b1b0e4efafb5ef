"""The way out when no provider is left: an apology, then a person, or else a callback."""

import asyncio
from typing import TYPE_CHECKING, Any

import orjson

from voiceapp.calls.agents import phrases
from voiceapp.calls.models import Call
from voiceapp.conversation import events as on

if TYPE_CHECKING:
    from voiceapp.calls.live.session import Session

NUMBER_WAIT_S = 30.0
TRANSFER_TOOL, CALLBACK_TOOL = "transfer_to_operator", "request_callback"


class Outage:
    def __init__(self, session: "Session") -> None:
        self._session, self._call = session, session.call
        self._replies: asyncio.Queue[str] = asyncio.Queue()

    async def run(self) -> None:
        session = self._session
        await asyncio.to_thread(session.profile.load_shipped, list(phrases.SHIPPED))
        await self._say(phrases.APOLOGY)
        if TRANSFER_TOOL in session.profile.toolbox.tools:
            output = await session.use_tool(TRANSFER_TOOL)
            if "error" not in output:
                await session.handover.transfer(output.get("to", ""))
                return
        await self.take_number()

    async def take_number(self) -> None:
        session, last_words = self._session, phrases.GOODBYE
        if CALLBACK_TOOL in session.profile.toolbox.tools and (number := await self._number()):
            arguments = orjson.dumps({"phone": number}).decode()
            if "error" not in await session.use_tool(CALLBACK_TOOL, arguments, confirmed=True):
                last_words = phrases.WE_WILL_CALL
        if self._call.state == Call.State.AGENT and session.outage is self:
            session.handle(on.EndOrdered("failed", session.words(last_words)))

    def caller_said(self, text: str) -> None:
        self._replies.put_nowait(text)

    async def _number(self) -> str:
        if self._call.channel == Call.Channel.PHONE and self._call.address.startswith("+"):
            return self._call.address
        self._replies = asyncio.Queue()
        self._session.handle(on.PhraseOrdered(self._session.words(phrases.LEAVE_A_NUMBER)))
        try:
            async with asyncio.timeout(NUMBER_WAIT_S):
                return await self._replies.get()
        except TimeoutError:
            return ""

    async def _say(self, phrase: Any) -> None:
        """And wait until it has been heard."""
        self._session.handle(on.PhraseOrdered(self._session.words(phrase)))
        output, loop = self._session.turn.output, asyncio.get_running_loop()
        while not output.is_done(loop.time()):
            await asyncio.sleep(0.05)
