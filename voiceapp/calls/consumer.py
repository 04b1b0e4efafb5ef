"""The caller's socket."""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Any

from channels.consumer import AsyncConsumer

from voiceapp.calls.admission import Refused, claim, draining
from voiceapp.calls.allowance import Allowance
from voiceapp.calls.session import Session
from voiceapp.conversation import commands, events
from voiceapp.conversation.audio import BYTES_PER_SECOND
from voiceapp.database import AWAY, in_database
from voiceapp.transports.base import BadFrame, Frame, Transport

TOKEN_WAIT_S = 10
MAX_BAD_FRAMES = 20
TYPING_COST_S, MESSAGE_COST_S = 2.0, 0.1
CLOSE_NORMAL, CLOSE_REFUSED, CLOSE_BROKE_LIMIT = 1000, 4403, 4429


class CallConsumer(AsyncConsumer):
    """Carries frames between one socket and its session.

    Channels' own loop visits a thread, and makes two tasks, for every frame. That costs more than
    all the rest of a call, and lets one slow query stall every socket, so this one has its own.
    """

    def __init__(self, transport: type[Transport]) -> None:
        self.transport = transport()
        self._outbox: deque[Frame] = deque()
        # daphne buffers without limit for a client that does not read, until a ping finds it out.
        self._sending = Allowance(burst_s=600, speed=4)
        self._overrun = False
        self._has_mail = asyncio.Event()
        self._close_code: int | None = None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.scope, self._receive, self.base_send = scope, receive, send
        await receive()
        if draining.is_set():  # a refused handshake lets the proxy try another server
            await send({"type": "websocket.close"})
            return
        await send({"type": "websocket.accept"})
        writing = asyncio.create_task(self._write())
        try:
            await self._hold_call()
        except Refused as refusal:
            self.deliver(commands.ShowError(str(refusal)))
            self._close(CLOSE_REFUSED)
        except AWAY:
            self.deliver(commands.ShowError("We cannot take calls just now."))
        finally:
            self._close(CLOSE_NORMAL)
            await asyncio.wait([writing], timeout=2)
            writing.cancel()

    def deliver(self, command: commands.TransportCommand) -> None:
        if self._close_code is None and (frame := self.transport.encode(command)):
            self._outbox.append(frame)
            self._overrun |= not self._sending.spend(len(frame) / BYTES_PER_SECOND)
            self._has_mail.set()
        if isinstance(command, commands.HangUp):
            self._close(CLOSE_NORMAL)

    async def _hold_call(self) -> None:
        token = self.scope["url_route"]["kwargs"].get("token") or await self._await_token()
        session = await Session.open(await in_database(claim, token), self.deliver)
        session.spawn(self._read(session))
        await session.run()

    async def _await_token(self) -> str:
        with suppress(TimeoutError, BadFrame):
            async with asyncio.timeout(TOKEN_WAIT_S):
                while (frame := _frame(await self._receive())) is not None:
                    if isinstance(event := self.transport.decode(frame), events.TokenPresented):
                        return event.token
        raise Refused("The line gave no token.", 403)

    async def _read(self, session: Session) -> None:
        allowance, bad_frames = Allowance(), 0
        while (frame := _frame(await self._receive())) is not None:
            cost_s = 0.0
            try:
                decoded = self.transport.decode(frame)
            except BadFrame as error:
                self.deliver(commands.ShowError(str(error)))
                bad_frames += 1
            else:
                if isinstance(decoded, bytes):
                    session.hear(decoded)
                    cost_s = len(decoded) / BYTES_PER_SECOND
                elif decoded:
                    session.handle(decoded)
                    cost_s = (
                        TYPING_COST_S if isinstance(decoded, events.CallerTyped) else MESSAGE_COST_S
                    )
            if not allowance.spend(cost_s) or bad_frames >= MAX_BAD_FRAMES or self._overrun:
                self.deliver(commands.ShowError("Too much, too fast, or too many bad frames."))
                self._close(CLOSE_BROKE_LIMIT)
                session.end("broke_limit")
                break
        session.handle(events.CallerLeft())

    def _close(self, code: int) -> None:
        self._close_code = self._close_code or code
        self._has_mail.set()

    async def _write(self) -> None:
        # Each server has its own exception for a socket that has gone, which `_read` will notice.
        with suppress(Exception):
            while self._outbox or self._close_code is None:
                self._has_mail.clear()
                if not self._outbox:
                    await self._has_mail.wait()
                    continue
                frame = self._outbox.popleft()
                kind = "text" if isinstance(frame, str) else "bytes"
                await self.base_send({"type": "websocket.send", kind: frame})
            await self.base_send({"type": "websocket.close", "code": self._close_code})


def _frame(message: dict[str, Any]) -> Frame | None:
    if message["type"] != "websocket.receive":
        return None
    return message.get("bytes") or message.get("text") or b""
