from asyncio import Task
from collections.abc import Coroutine
from typing import Any, Protocol

from tools.results import Result
from voiceapp.calls.agents.profile import AgentProfile
from voiceapp.calls.models import Call
from voiceapp.conversation.commands import TransportCommand
from voiceapp.conversation.events import Event


class LiveCall(Protocol):
    """What a session lets its parts do. `Session` explains each."""

    call: Call
    profile: AgentProfile

    def handle(self, event: Event) -> None: ...
    def send(self, command: TransportCommand) -> None: ...
    def words(self, phrase: Any) -> str: ...
    def end(self, reason: str) -> None: ...
    def spawn(self, work: Coroutine[Any, Any, None]) -> Task[None]: ...
    async def until_heard(self) -> None: ...
    async def use_tool(self, name: str, arguments: str, *, confirmed: bool = False) -> Result: ...
