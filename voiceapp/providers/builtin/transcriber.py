"""The engine's hearing alone, to write down one side of a talk between two people."""

import asyncio
from collections.abc import Callable, Sequence

from voiceapp.conversation.audio import BYTES_PER_SECOND
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.hearing.echo import Echo
from voiceapp.providers.builtin.hearing.end_of_turn import Fit
from voiceapp.providers.builtin.hearing.listener import Listener
from voiceapp.providers.builtin.hearing.utterance import Utterance


class Transcriber:
    """Making one blocks, and raises `ModelMissing` if the recogniser was never fetched."""

    def __init__(self, setup: Setup, on_words: Callable[[str, str, bool], None]) -> None:
        """`on_words` is given a turn's id, its words so far, and whether they are final."""
        self.echo = Echo()  # of the other side
        self.listener = Listener(setup, self.echo, self)
        self._setup, self._on_words = setup, on_words
        self._open: Utterance | None = None

    async def run(self) -> None:
        try:
            await self.listener.run()
        finally:
            if self._open:
                self.turn_ended(self._open, 0)

    async def finish(self) -> None:
        """No more audio will come. Wait for the words of what has."""
        self.listener.hear(bytes(2 * BYTES_PER_SECOND))
        while self.listener.is_busy:
            await asyncio.sleep(0.02)

    # From the listener

    def expected_formats(self) -> Sequence[str]:
        return ()

    def expected_terms(self) -> Sequence[str]:
        return self._setup.key_terms

    def asked_a_question(self) -> bool:
        return True  # so that a "yes" over the other's words is written down

    async def rehearse(self, text: str) -> Fit:
        return Fit.REMARK

    def turn_began(self) -> None:
        pass

    def turn_grew(self, turn: Utterance) -> None:
        self._open = turn
        self._on_words(turn.id, turn.text, False)

    def turn_ended(self, turn: Utterance, ago_s: float) -> None:
        if self._open:
            self._open = None
            self._on_words(turn.id, turn.text, True)
