"""Fixed phrases as audio: rendered once in the agent's voice, then kept in the data directory."""

import asyncio
import hashlib
import logging
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from uuid import uuid4

import soundfile
from django.conf import settings

from voiceapp.providers.base import Provider, ProviderError, Setup

logger = logging.getLogger(__name__)

RENDER_S = 20
SHIPPED = Path(__file__).with_name("sounds")

# Calls that want the same clip at the same moment share one rendering.
_renderings: dict[tuple[asyncio.AbstractEventLoop, Path], asyncio.Task[bytes]] = {}


class Clips(dict[str, bytes]):
    """One call's clips, by text. A line that could not be rendered has empty audio."""

    def __init__(self, provider: type[Provider], setup: Setup) -> None:
        self._provider, self._setup = provider, setup

    def load(self, texts: Iterable[str]) -> None:
        for text in texts:
            if (path := self._path(text)).exists():
                self[text] = _read(path)

    def load_shipped(self, text: str, name: str) -> None:
        self[text] = _decode(SHIPPED / f"{name}.{self._setup.language}.ogg")

    async def render(self, text: str, *, keep: bool = True) -> None:
        """See that `text` is here. Words that are not a fixed phrase are not to be kept on disk."""
        if text in self:
            return
        key = (asyncio.get_running_loop(), self._path(text))
        if key not in _renderings:
            _renderings[key] = asyncio.create_task(self._fetch(text, keep))
            _renderings[key].add_done_callback(lambda _: _renderings.pop(key))
        self[text] = await asyncio.shield(_renderings[key])

    async def render_all(self, texts: Iterable[str]) -> None:
        """One at a time, as each takes a connection. A provider that fails is not asked again."""
        for text in texts:
            await self.render(text)
            if not self[text]:
                return

    async def _fetch(self, text: str, keep: bool) -> bytes:
        path = self._path(text)
        if path.exists():
            return await asyncio.to_thread(_read, path)
        if self._provider.problem(self._setup):
            return b""
        try:
            async with asyncio.timeout(RENDER_S):
                audio = await self._provider.render(self._setup, text)
        except (ProviderError, TimeoutError) as error:
            logger.warning("A fixed phrase could not be rendered: %r", error)
            return b""
        if keep and audio:
            await asyncio.to_thread(_write, path, audio)
        return audio

    def _path(self, text: str) -> Path:
        voice = f"{self._provider.label}\n{self._provider.voice_id(self._setup)}"
        name = hashlib.sha256(f"{voice}\n{self._setup.language}\n{text}".encode()).hexdigest()
        return settings.DATA_DIR / "clips" / f"{name}.pcm"


@lru_cache(maxsize=256)
def _read(path: Path) -> bytes:
    return path.read_bytes()


@cache
def _decode(path: Path) -> bytes:
    return soundfile.read(path, dtype="int16")[0].tobytes()


def _write(path: Path, audio: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(f".{uuid4().hex}")
    draft.write_bytes(audio)
    draft.replace(path)
