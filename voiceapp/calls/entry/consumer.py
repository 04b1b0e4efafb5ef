"""The WebSocket consumer of a call."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Any

from channels.consumer import AsyncConsumer

from voiceapp.calls.entry.admission import CallRefused, claim
from voiceapp.calls.entry.rate_limit import RateLimit
from voiceapp.calls.live.session import Session
from voiceapp.conversation import commands, events
from voiceapp.conversation.audio import BYTES_PER_SECOND
from voiceapp.runtime.database import DATABASE_DOWN, in_database
from voiceapp.runtime.sockets import (
    CLOSE_BROKE_LIMIT,
    CLOSE_NORMAL,
    CLOSE_REFUSED,
    MAX_MESSAGE_BYTES,
    AsgiSocket,
    Frame,
    Socket,
)
from voiceapp.transports.base import BadFrame, Transport

TOKEN_WAIT_S = 10
MAX_BAD_FRAMES = 20
TYPING_COST_S, MESSAGE_COST_S = 2.0, 0.1


class CallConsumer(AsyncConsumer):
    """Carries frames between one socket and its session.

    Channels' own loop visits a thread, and makes two tasks, for every frame. That costs more than
    all the rest of a call, and lets one slow query stall every socket, so frames bypass it.
    """

    def __init__(self, transport: type[Transport]) -> None:
        self.transport = transport()
        self._receiving = RateLimit()
        # What a client does not read is buffered, until it misses a ping or passes this limit.
        self._sending = RateLimit(burst_s=600, speed=4)
        self._bad_frames = 0
        self._overrun = False

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.socket: Socket = scope.get("socket") or AsgiSocket(receive, send)
        try:
            token = scope["url_route"]["kwargs"].get("token") or await self._await_token()
            self.session = await Session.open(await in_database(claim, token), self.deliver)
            await self.session.run(on_start=lambda: self.socket.listen(self.receive))
        except CallRefused as refusal:
            self.deliver(commands.ShowError(str(refusal)))
            self.socket.close(CLOSE_REFUSED)
        except DATABASE_DOWN:
            self.deliver(commands.ShowError("We cannot take calls just now."))
        finally:
            self.socket.close(CLOSE_NORMAL)
            await self.socket.wait_closed()

    def receive(self, frame: Frame | None) -> None:
        """This runs fifty times a second for every call."""
        cost_s = MESSAGE_COST_S
        try:
            decoded = events.CallerLeft() if frame is None else self.transport.decode(frame)
        except BadFrame as error:
            self.deliver(commands.ShowError(str(error)))
            self._bad_frames += 1
            self._overrun |= self._bad_frames >= MAX_BAD_FRAMES
        else:
            if isinstance(decoded, bytes):
                self.session.hear(decoded)
                cost_s = len(decoded) / BYTES_PER_SECOND
            elif decoded:
                self.session.handle(decoded)
                cost_s = TYPING_COST_S if isinstance(decoded, events.CallerTyped) else cost_s
        if self._overrun or not self._receiving.spend(cost_s):
            self.socket.listen(lambda _: None)
            self.deliver(commands.ShowError("Too much, too fast, or too many bad frames."))
            self.socket.close(CLOSE_BROKE_LIMIT)
            self.session.end("broke_limit")

    def deliver(self, command: commands.TransportCommand) -> None:
        if isinstance(command, commands.Play) and len(command.audio) > MAX_MESSAGE_BYTES:
            # daphne's size limit also applies to what it sends.
            for at in range(0, len(command.audio), MAX_MESSAGE_BYTES):
                self.deliver(replace(command, audio=command.audio[at : at + MAX_MESSAGE_BYTES]))
        elif frame := self.transport.encode(command):
            self.socket.send(frame)
            self._overrun |= not self._sending.spend(len(frame) / BYTES_PER_SECOND)
        if isinstance(command, commands.HangUp):
            self.socket.close(CLOSE_NORMAL)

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
