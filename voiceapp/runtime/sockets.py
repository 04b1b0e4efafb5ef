"""A caller's WebSocket, for the consumer: frames come by callback and go without waiting."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from voiceapp.transports.base import Frame

MAX_EARLY_BYTES = 4 * 2**20
CLOSE_NORMAL, CLOSE_REFUSED, CLOSE_BROKE_LIMIT = 1000, 4403, 4429

Taker = Callable[[Frame | None], None]  # None: the socket has closed


class Socket(ABC):
    def __init__(self) -> None:
        self.take: Taker = self._hold
        self._early: list[Frame | None] = []
        self._early_bytes = 0

    def listen(self, take: Taker | None) -> None:
        """Pass on every frame, starting with those that came while nobody listened."""
        self.take = take or self._hold
        early, self._early, self._early_bytes = self._early, [], 0
        for frame in early:
            self.take(frame)

    @abstractmethod
    def send(self, frame: Frame) -> None: ...

    @abstractmethod
    def close(self, code: int) -> None:
        """After what has been sent. Only the first code counts."""

    async def wait_closed(self) -> None:  # noqa: B027
        """The consumer must not return before this."""

    def _hold(self, frame: Frame | None) -> None:
        self._early_bytes += 100 + len(frame or "")
        if self._early_bytes > MAX_EARLY_BYTES and frame is not None:
            self.close(CLOSE_BROKE_LIMIT)
        else:
            self._early.append(frame)


class AsgiSocket(Socket):
    """Under any ASGI server. `voiceapp serve` has a faster one."""

    def __init__(self, receive: Any, send: Any) -> None:
        super().__init__()
        self._outbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        self._outbox.put_nowait({"type": "websocket.accept"})
        self._reading = asyncio.create_task(self._read(receive))
        self._writing = asyncio.create_task(self._write(send))

    def send(self, frame: Frame) -> None:
        kind = "text" if isinstance(frame, str) else "bytes"
        self._outbox.put_nowait({"type": "websocket.send", kind: frame})

    def close(self, code: int) -> None:
        self._outbox.put_nowait({"type": "websocket.close", "code": code})

    async def wait_closed(self) -> None:
        await asyncio.wait([self._writing], timeout=2)
        self._reading.cancel()
        self._writing.cancel()

    async def _read(self, receive: Any) -> None:
        while (message := await receive())["type"] != "websocket.disconnect":
            if message["type"] == "websocket.receive":
                self.take(message.get("bytes") or message.get("text") or b"")
        self.take(None)

    async def _write(self, send: Any) -> None:
        # Each server has its own exception for a socket that has gone, which `_read` will notice.
        with suppress(Exception):
            while (message := await self._outbox.get())["type"] != "websocket.close":
                await send(message)
            await send(message)
