"""A request whose body reaches the application as it arrives, as it does under uvicorn.

Left alone, Twisted stores a whole body and parses it in memory before daphne starts the
application, which is too late to refuse it.
"""

import asyncio
from io import BytesIO
from typing import Any

from daphne.http_protocol import WebRequest

MOST_UNREAD_CHUNKS = 16
LOOK_AGAIN_S = 0.01


class StreamedRequest(WebRequest):
    _is_arriving = False
    _is_paused = False

    def gotLength(self, length: int | None) -> None:
        """The headers are in. `length` is None for a chunked body."""
        self.content, channel = BytesIO(), self.channel
        if length == 0:
            return
        self._is_arriving = True
        super().requestReceived(channel._command, channel._path, channel._version)
        # daphne found the body empty, and has queued its end. That is kept back until it is true.
        if self.application_queue:
            self._end = self.application_queue.get_nowait()

    def handleContentChunk(self, data: bytes) -> None:
        if self.application_queue and not self.finished:
            message = {"type": "http.request", "body": data, "more_body": True}
            self.application_queue.put_nowait(message)
            if not self._is_paused:
                self._pause_while_unread()

    def requestReceived(self, *request_line: Any) -> None:
        """The body is in."""
        if not self._is_arriving:
            super().requestReceived(*request_line)
        elif self.application_queue:
            self.application_queue.put_nowait(self._end)
        self._is_arriving = False

    def finish(self) -> None:
        if self._is_arriving:
            self.channel.persistent = False  # or the rest of the body is read as the next request
        super().finish()

    def _pause_while_unread(self) -> None:
        if self.finished or not self.channel:
            return
        was_paused = self._is_paused
        self._is_paused = self.application_queue.qsize() > MOST_UNREAD_CHUNKS
        if self._is_paused:
            self.transport.pauseProducing()
            asyncio.get_running_loop().call_later(LOOK_AGAIN_S, self._pause_while_unread)
        elif was_paused:
            self.transport.resumeProducing()
