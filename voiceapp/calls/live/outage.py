"""What is said and done when no provider is left: an apology, then a person or a callback."""

import asyncio

import orjson

from tools.results import Done, transfer_destination
from voiceapp.calls.agents import phrases
from voiceapp.calls.agents.clips import shipped_clips
from voiceapp.calls.live.interface import LiveCall
from voiceapp.calls.models import Call
from voiceapp.conversation import events as on

NUMBER_WAIT_S = 30.0


class Outage:
    def __init__(self, session: LiveCall) -> None:
        self._session, self._call = session, session.call
        self._replies: asyncio.Queue[str] = asyncio.Queue()

    async def apologise_and_find_a_person(self) -> str:
        """Where to transfer the call, if anywhere."""
        session = self._session
        clips = await asyncio.to_thread(shipped_clips, self._call.language, *phrases.SHIPPED)
        for text, audio in clips.items():
            session.handle(on.ClipRendered(text, audio))
        session.handle(on.PhraseOrdered(session.words(phrases.APOLOGY)))
        await session.until_heard()
        tool = session.profile.toolbox.named_for("person")
        return transfer_destination(await session.use_tool(tool, "{}")) if tool else ""

    async def take_number(self) -> bool:
        """Whether a callback was filed."""
        tool = self._session.profile.toolbox.named_for("callback")
        if not (tool and (number := await self._number())):
            return False
        arguments = orjson.dumps({"phone": number}).decode()
        return isinstance(await self._session.use_tool(tool, arguments, confirmed=True), Done)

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
