"""A caller's WebSocket, for its consumer: frames arrive by callback, and sends never wait."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any

MAX_MESSAGE_BYTES = 2**20
MAX_EARLY_BYTES = 4 * 2**20
# A client that has stopped reading answers no ping, which is how it is found and dropped.
PING_EVERY_S = PING_TIMEOUT_S = 10
CLOSE_TIMEOUT_S = 2
CLOSE_NORMAL, CLOSE_TOO_BIG, CLOSE_REFUSED, CLOSE_BROKE_LIMIT = 1000, 1009, 4403, 4429
CLOSE_TRY_AGAIN = 4503

Frame = bytes | str
Receiver = Callable[[Frame | None], None]  # None: the socket has closed


class Socket(ABC):
    def __init__(self) -> None:
        self.on_frame: Receiver = self._buffer
        self._early: list[Frame | None] = []
        self._early_bytes = 0

    def listen(self, on_frame: Receiver | None) -> None:
        """Pass on every frame, starting with those that came while nobody listened."""
        self.on_frame = on_frame or self._buffer
        early, self._early, self._early_bytes = self._early, [], 0
        for frame in early:
            self.on_frame(frame)

    @abstractmethod
    def send(self, frame: Frame) -> None: ...

    @abstractmethod
    def close(self, code: int) -> None:
        """Close after the frames already sent. Only the first code counts."""

    async def wait_closed(self) -> None:  # noqa: B027
        """Wait for the last frames to go out. The consumer must not return sooner."""

    def _buffer(self, frame: Frame | None) -> None:
        self._early_bytes += 100 + len(frame or "")  # an empty frame takes memory too
        if self._early_bytes > MAX_EARLY_BYTES and frame is not None:
            self.close(CLOSE_BROKE_LIMIT)
        else:
            self._early.append(frame)


class AsgiSocket(Socket):
    """Under daphne, or any other ASGI server."""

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
        await asyncio.wait([self._writing], timeout=CLOSE_TIMEOUT_S)
        self._reading.cancel()
        self._writing.cancel()

    async def _read(self, receive: Any) -> None:
        while (message := await receive())["type"] != "websocket.disconnect":
            if message["type"] == "websocket.receive":
                self.on_frame(message.get("bytes") or message.get("text") or b"")
        self.on_frame(None)

    async def _write(self, send: Any) -> None:
        # Each server has its own exception for a socket that has gone, which `_read` will notice.
        with suppress(Exception):
            while (message := await self._outbox.get())["type"] != "websocket.close":
                await send(message)
            await send(message)
