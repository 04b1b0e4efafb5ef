"""What the desk and the workers publish to a live call."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from channels.layers import get_channel_layer
from redis import RedisError

from tools.results import Result, from_json
from voiceapp.calls.agents import phrases
from voiceapp.calls.live import control
from voiceapp.calls.live.interface import LiveCall
from voiceapp.calls.live.listeners import Listeners
from voiceapp.calls.models import Call
from voiceapp.conversation import commands as do
from voiceapp.conversation import events as on
from voiceapp.runtime.publishing import subscription

logger = logging.getLogger(__name__)


@dataclass
class Messages:
    session: LiveCall
    listeners: Listeners
    on_tool_finished: Callable[[str, Result], None]
    on_moved: Callable[[], None]

    async def read(self) -> None:
        layer, group = get_channel_layer(), control.session_group(self.session.call.id)
        while True:
            try:
                async with subscription(layer, group) as channel:
                    while True:
                        self._take(await layer.receive(channel))
            except RedisError:
                logger.warning("The channel layer is unreachable")
                await asyncio.sleep(1)

    def _take(self, message: dict[str, Any]) -> None:
        session, call = self.session, self.session.call
        is_holder = (
            call.state == Call.State.OPERATOR and message.get("operator") == call.operator_id
        )
        match message:
            case {"type": "tool_finished", "run": run_id, "output": output}:
                self.on_tool_finished(run_id, from_json(output))
            case {"type": "moved"}:
                self.on_moved()
            case {"type": "listen", "listener": listener, "on": is_on}:
                self.listeners.listen(listener, on=is_on)
            case {"type": "hint", "text": text}:
                session.handle(on.HintGiven(text))
            case {"type": "spoken", "audio": audio} if is_holder:
                session.send(do.Play(audio, "operator"))
            case {"type": "typed", "text": text} if is_holder:
                session.handle(on.PhraseOrdered(text, remember=True, by_operator=True))
            case {"type": "hang_up"}:
                session.handle(on.EndOrdered("staff", session.words(phrases.GOODBYE)))
