"""Carries frames between a session and its caller's socket, or one socket after another."""

import asyncio
from dataclasses import replace

from django.utils.translation import gettext as _

from voiceapp.calls.entry import resuming
from voiceapp.calls.entry.rate_limit import RateLimit
from voiceapp.calls.live.session import Session
from voiceapp.calls.models import Call
from voiceapp.conversation import commands, events
from voiceapp.conversation.audio import BYTES_PER_SECOND
from voiceapp.runtime.sockets import (
    CLOSE_BROKE_LIMIT,
    CLOSE_NORMAL,
    MAX_MESSAGE_BYTES,
    Frame,
    Socket,
)
from voiceapp.transports.base import BadFrame, Transport

COME_BACK_WITHIN_S = 30
PAGE_LOADS_WITHIN_S = 8
MAX_BAD_FRAMES = 20
TYPING_COST_S, MESSAGE_COST_S = 2.0, 0.1

lines_by_key: dict[str, "Line"] = {}


class Line:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._socket: Socket | None = None
        self._key = ""  # blank unless the client has asked to be able to resume
        self._on_screen: dict[object, commands.TransportCommand] = {}
        self._giving_up: asyncio.TimerHandle | None = None
        self._loading: asyncio.TimerHandle | None = None  # while the next page may yet come
        self._receiving = RateLimit()
        # What a client does not read is buffered, until it misses a ping or passes this limit.
        self._sending = RateLimit(burst_s=600, speed=4)
        self._bad_frames = 0
        self._overrun = False

    async def begin(self, call: Call, socket: Socket) -> None:
        """Start the call. Like `resume`, it returns when the socket is of no more use."""
        self._session = await Session.open(call, self._deliver)
        released = self._take(socket)
        # A task of its own, as daphne cancels a consumer soon after its socket has closed.
        running = self._session.run(on_start=lambda: socket.listen(self._receive))
        self._running = asyncio.create_task(running)
        await self._wait_for(released)

    async def resume(self, socket: Socket) -> None:
        if self._giving_up:
            self._giving_up.cancel()
        if self._socket:  # the client often knows of a drop before we do
            self._release(self._socket)
        released = self._take(socket)
        for command in list(self._on_screen.values()):
            self._deliver(command)
        self._offer_to_resume()
        if self._loading:
            self._loading.cancel()
            self._loading = None
        else:
            self._session.handle(events.TroubleNoted(_("The caller is back.")))
        self._session.handle(events.CallerReturned())
        socket.listen(self._receive)
        await self._wait_for(released)

    def _take(self, socket: Socket) -> asyncio.Future[None]:
        self._socket = socket
        self._released: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        return self._released

    def _release(self, socket: Socket) -> None:
        socket.listen(lambda _frame: None)
        self._socket = None
        self._released.set_result(None)
        if not self._loading:
            self._session.handle(events.TroubleNoted(_("The caller's line dropped.")))

    def _note_page_left(self) -> None:
        self._loading = None
        self._session.handle(events.TroubleNoted(_("The caller has left the page.")))

    async def _wait_for(self, released: asyncio.Future[None]) -> None:
        try:
            await asyncio.wait([self._running, released], return_when=asyncio.FIRST_COMPLETED)
        finally:
            if not released.done():  # the call is over, or the server is stopping
                self._session.end("server_lost")
                await self._running

    def _receive(self, frame: Frame | None) -> None:
        """This runs fifty times a second for every call."""
        if frame is None:
            self._socket_closed()
            return
        cost_s = MESSAGE_COST_S
        try:
            decoded = self._transport.decode(frame)
        except BadFrame as error:
            self._deliver(commands.ShowError(str(error)))
            self._bad_frames += 1
            self._overrun |= self._bad_frames >= MAX_BAD_FRAMES
        else:
            if isinstance(decoded, bytes):
                self._session.hear(decoded)
                cost_s = len(decoded) / BYTES_PER_SECOND
            elif decoded:
                self._handle(decoded)
                cost_s = TYPING_COST_S if isinstance(decoded, events.CallerTyped) else cost_s
        if self._socket and (self._overrun or not self._receiving.spend(cost_s)):
            self._socket.listen(lambda _frame: None)
            self._deliver(commands.ShowError("Too much, too fast, or too many bad frames."))
            self._socket.close(CLOSE_BROKE_LIMIT)
            self._session.end("broke_limit")

    def _handle(self, event: events.Event) -> None:
        match event:
            case events.Pinged():
                self._deliver(commands.Pong())
            case events.PageLeft():
                self._loading = self._loading or asyncio.get_running_loop().call_later(
                    PAGE_LOADS_WITHIN_S, self._note_page_left
                )
            case events.ResumingRequested() if not self._session.is_over:
                self._offer_to_resume()
                self._session.handle(event)
            case _:
                self._session.handle(event)

    def _socket_closed(self) -> None:
        if self._socket and self._key in lines_by_key:
            self._release(self._socket)
            self._giving_up = asyncio.get_running_loop().call_later(
                COME_BACK_WITHIN_S, self._session.handle, events.CallerLeft()
            )
        else:
            self._session.handle(events.CallerLeft())

    def _offer_to_resume(self) -> None:
        lines_by_key.pop(self._key, None)
        self._key = resuming.new_key(self._session.call)
        lines_by_key[self._key] = self
        self._deliver(commands.OfferToResume(f"/ws/resume/{self._key}/"))

    def _deliver(self, command: commands.TransportCommand) -> None:
        match command:
            case commands.Caption(key):
                self._on_screen[key] = command
            case commands.ShowState() | commands.AskToConfirm():
                self._on_screen[type(command)] = command
            case commands.HangUp():
                lines_by_key.pop(self._key, None)
        if self._socket:
            self._send(self._socket, command)

    def _send(self, socket: Socket, command: commands.TransportCommand) -> None:
        # daphne's size limit also applies to what it sends. And a client that watches for a drop
        # would take a long frame on a slow network for one.
        most = BYTES_PER_SECOND if self._key else MAX_MESSAGE_BYTES
        if isinstance(command, commands.Play) and len(command.audio) > most:
            for at in range(0, len(command.audio), most):
                self._send(socket, replace(command, audio=command.audio[at : at + most]))
        elif frame := self._transport.encode(command):
            socket.send(frame)
            self._overrun |= not self._sending.spend(len(frame) / BYTES_PER_SECOND)
        if isinstance(command, commands.HangUp):
            socket.close(CLOSE_NORMAL)
