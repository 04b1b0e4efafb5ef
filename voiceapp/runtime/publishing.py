"""Sending to the channel layer from synchronous code: views, tools and Celery tasks."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from channels.layers import get_channel_layer

from tools.concurrency.event_loop import background_loop

logger = logging.getLogger(__name__)

_loop: asyncio.AbstractEventLoop | None = None


def publish_through(loop: asyncio.AbstractEventLoop) -> None:
    """Name the loop that runs this process's calls. The in-memory layer is not thread-safe."""
    global _loop
    _loop = loop


def publish(group: str, message: dict[str, Any]) -> None:
    """Send without waiting, from any thread. Delivery is not assured: save first what matters."""
    loop = _loop if _loop and not _loop.is_closed() else background_loop()
    asyncio.run_coroutine_threadsafe(_send(group, message), loop)


async def _send(group: str, message: dict[str, Any]) -> None:
    try:
        await get_channel_layer().group_send(group, message)
    except Exception as error:
        logger.warning("The channel layer is unreachable (%s)", type(error).__name__)


@asynccontextmanager
async def subscription(layer: Any, group: str) -> AsyncIterator[str]:
    """A channel of one's own that receives a group's messages."""
    channel = await layer.new_channel()
    try:
        await layer.group_add(group, channel)
        yield channel
    finally:
        await layer.group_discard(group, channel)
