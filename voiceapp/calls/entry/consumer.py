"""The WebSocket consumer of a call."""

import asyncio
from contextlib import suppress
from typing import Any

from channels.consumer import AsyncConsumer

from voiceapp.calls.entry import resuming
from voiceapp.calls.entry.admission import CallRefused, claim
from voiceapp.calls.entry.line import Line, lines_by_key
from voiceapp.conversation import commands, events
from voiceapp.runtime.database import DATABASE_DOWN, in_database
from voiceapp.runtime.sockets import (
    CLOSE_NORMAL,
    CLOSE_REFUSED,
    CLOSE_TRY_AGAIN,
    AsgiSocket,
    Frame,
    Socket,
)
from voiceapp.transports.base import BadFrame, Transport

TOKEN_WAIT_S = 10


class CallConsumer(AsyncConsumer):
    """Gives a socket to its call's line, or says why it cannot.

    Channels' own loop visits a thread, and makes two tasks, for every frame. That costs more than
    all the rest of a call, and lets one slow query stall every socket, so frames bypass it.
    """

    def __init__(self, transport: type[Transport]) -> None:
        self.transport = transport()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.socket: Socket = scope.get("socket") or AsgiSocket(receive, send)
        address = scope["url_route"]["kwargs"]
        try:
            if "key" in address:
                await self._resume(address["key"])
            else:
                call = await in_database(claim, address.get("token") or await self._await_token())
                await Line(self.transport).begin(call, self.socket)
        except CallRefused as refusal:
            self._refuse(str(refusal), CLOSE_REFUSED)
        except DATABASE_DOWN:
            self._refuse("We cannot take calls just now.", CLOSE_NORMAL)
        finally:
            self.socket.close(CLOSE_NORMAL)
            await self.socket.wait_closed()

    async def _resume(self, key: str) -> None:
        if line := lines_by_key.get(key):
            await line.resume(self.socket)
        elif await in_database(resuming.is_on_another_server, key):
            self._refuse("Another server has this call. Try again.", CLOSE_TRY_AGAIN)
        else:
            self._refuse("This address has been used already, or its call is over.", CLOSE_REFUSED)

    def _refuse(self, why: str, code: int) -> None:
        if frame := self.transport.encode(commands.ShowError(why)):
            self.socket.send(frame)
        self.socket.close(code)

    async def _await_token(self) -> str:
        token: asyncio.Future[str] = asyncio.get_running_loop().create_future()

        def on_frame(frame: Frame | None) -> None:
            event: object = events.TokenPresented("")
            with suppress(BadFrame):
                event = event if frame is None else self.transport.decode(frame)
            if isinstance(event, events.TokenPresented):
                self.socket.listen(None)
                token.set_result(event.token)

        self.socket.listen(on_frame)
        await asyncio.wait([token], timeout=TOKEN_WAIT_S)
        return token.result() if token.done() else ""
