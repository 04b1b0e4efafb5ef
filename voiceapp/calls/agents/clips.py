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
from django.utils import translation

from tools.spoken import pronounceable
from voiceapp.calls.agents import phrases
from voiceapp.providers.base import Provider, ProviderError, Setup

logger = logging.getLogger(__name__)

RENDER_S = 20
SHIPPED = Path(__file__).with_name("sounds")

# Calls that want the same clip at the same moment share one rendering.
_renderings: dict[tuple[asyncio.AbstractEventLoop, Path], asyncio.Task[bytes]] = {}


def shipped_clips(language: str, *names: str) -> dict[str, bytes]:
    """Audio by text, for some of `phrases.SHIPPED`."""
    with translation.override(language):
        return {str(phrases.SHIPPED[n]): _decode(SHIPPED / f"{n}.{language}.ogg") for n in names}


class Clips:
    """The clips of one voice and language."""

    def __init__(self, provider: type[Provider], setup: Setup) -> None:
        self._provider, self._setup = provider, setup

    def stored(self, texts: Iterable[str]) -> dict[str, bytes]:
        return {text: _read(path) for text in texts if (path := self._path(text)).exists()}

    async def render(self, text: str, *, keep: bool = True, exact: bool = False) -> bytes:
        """Empty if it fails. Words that are not a fixed phrase are not to be kept on disk."""
        key = (asyncio.get_running_loop(), self._path(text))
        if key not in _renderings:
            _renderings[key] = asyncio.create_task(self._fetch(text, keep, exact))
            _renderings[key].add_done_callback(lambda _: _renderings.pop(key))
        return await asyncio.shield(_renderings[key])

    async def _fetch(self, text: str, keep: bool, exact: bool) -> bytes:
        path = self._path(text)
        if path.exists():
            return await asyncio.to_thread(_read, path)
        if self._provider.problem(self._setup):
            return b""
        try:
            async with asyncio.timeout(RENDER_S):
                audio = await self._provider.render(self._setup, text, exact=exact)
        except (ProviderError, TimeoutError) as error:
            logger.warning("A fixed phrase could not be rendered: %r", error)
            return b""
        if keep and audio:
            await asyncio.to_thread(_write, path, audio)
        return audio

    def _path(self, text: str) -> Path:
        """By how it is said, so that a clip is made again if the rules for that change."""
        text = pronounceable(text, self._setup.language)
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
