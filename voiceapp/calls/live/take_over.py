"""Writing down what the caller and an operator say to each other, whatever the call's provider."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from tools.language.model_files import ModelMissing
from voiceapp.calls.live.interface import LiveCall
from voiceapp.conversation import events as on

if TYPE_CHECKING:
    from voiceapp.providers.builtin.transcriber import Transcriber

logger = logging.getLogger(__name__)

HELD_FRAMES = 1500  # while the recogniser loads: half a minute, as a rule
LAST_WORDS_S = 3.0


class TakeOver:
    def __init__(self, session: LiveCall) -> None:
        self._caller = _Side(session, on.CallerTranscribed)
        self._operator = _Side(session, on.OperatorTranscribed)

    def caller_spoke(self, audio: bytes) -> None:
        self._caller.hear(audio)

    def operator_spoke(self, audio: bytes) -> None:
        self._operator.hear(audio)
        self._caller.played(audio)

    async def finish(self) -> None:
        await asyncio.gather(self._caller.finish(), self._operator.finish())


class _Side:
    """Nothing is loaded until there is audio, as either person may only type."""

    def __init__(self, session: LiveCall, event: Callable[[str, str, bool], on.Event]) -> None:
        self._session, self._event = session, event
        self._held: deque[bytes] = deque(maxlen=HELD_FRAMES)
        self._task: asyncio.Task[None] | None = None
        self._transcriber: Transcriber | None = None

    def hear(self, audio: bytes) -> None:
        self._task = self._task or self._session.spawn(self._run())
        if self._task.done():
            self._held.clear()
        elif self._transcriber:
            self._transcriber.listener.hear(audio)
        else:
            self._held.append(audio)

    def played(self, audio: bytes) -> None:
        if self._transcriber:
            self._transcriber.echo.playing(audio)

    async def finish(self) -> None:
        if not self._task or self._task.done():
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_WORDS_S):
                while not (self._transcriber or self._task.done()):
                    await asyncio.sleep(0.02)
                if self._transcriber:
                    await self._transcriber.finish()
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _run(self) -> None:
        """Two people can talk without a transcript, so no failure here ends the call."""
        try:
            self._transcriber = transcriber = await asyncio.to_thread(self._load)
            while self._held:
                transcriber.listener.hear(self._held.popleft())
            await transcriber.run()
        except ModelMissing:
            pass
        except Exception:
            logger.exception("A take-over could not be transcribed")

    def _load(self) -> "Transcriber":
        from voiceapp.providers.builtin.transcriber import Transcriber  # its libraries are large

        return Transcriber(self._session.profile.setup, self._take_words)

    def _take_words(self, item_id: str, text: str, final: bool) -> None:
        self._session.handle(self._event(item_id, text, final))
