"""A call's audio as a stereo WAV file: the caller on the left, what they heard on the right."""

import asyncio
import time
import wave
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from voiceapp.conversation.audio import SAMPLE_RATE

WRITE_EVERY_S = 2.0
# A frame that is later than this follows a gap. One that is less late was held up on the way.
JITTER_BYTES = 2 * SAMPLE_RATE // 4


class Recording:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._began_at = time.monotonic()
        self._written = 0  # bytes of each track
        self._caller, self._heard = bytearray(), bytearray()  # from there on

    def add(self, audio: bytes, *, from_caller: bool) -> None:
        track = self._caller if from_caller else self._heard
        if (gap := self._elapsed() - len(track)) > JITTER_BYTES:
            track += bytes(gap)
        track += audio

    def clear(self) -> None:
        del self._heard[self._elapsed() :]

    async def keep_writing(self) -> None:
        """Write until cancelled. The file is whole after each write, should the server die."""
        loop, disk = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(self._path), "wb") as file, disk:
            file.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))
            try:
                while True:
                    await asyncio.sleep(WRITE_EVERY_S)
                    disk.submit(file.writeframes, self._take(self._elapsed() - 2 * JITTER_BYTES))
            finally:
                await loop.run_in_executor(disk, file.writeframes, self._take(self._elapsed()))

    def _elapsed(self) -> int:
        return 2 * round((time.monotonic() - self._began_at) * SAMPLE_RATE) - self._written

    def _take(self, size: int) -> bytes:
        tracks = []
        for track in (self._caller, self._heard):
            tracks.append(np.frombuffer(bytes(track[:size]).ljust(size, b"\0"), "<i2"))
            del track[:size]
        self._written += size
        return np.column_stack(tracks).tobytes()
