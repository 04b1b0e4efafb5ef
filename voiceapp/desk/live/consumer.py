"""The operator's socket: updates and audio go out, commands and the operator's voice come in."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs
from uuid import UUID

import orjson
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.http.request import split_domain_port, validate_host
from django.template.loader import render_to_string
from django.utils import translation
from pydantic import ValidationError

from voiceapp.calls.entry.rate_limit import RateLimit
from voiceapp.calls.live import control
from voiceapp.conversation import audio
from voiceapp.desk.history import timeline
from voiceapp.desk.live.operator_session import Command, Declined, Forbidden, OperatorSession
from voiceapp.runtime.database import in_database
from voiceapp.runtime.sockets import CLOSE_BROKE_LIMIT, CLOSE_REFUSED

logger = logging.getLogger(__name__)

HEARTBEAT_S = 4.0
SILENT_FOR_S = 3 * HEARTBEAT_S  # a page answers every heartbeat, so by now its network has gone
CLOSE_TRY_AGAIN = 4408
COMMAND_COST_S = 0.05
STATUS_GAP_S = 0.2
SOURCES = {"caller": b"\0", "agent": b"\1", "operator": b"\2"}  # an audio frame's first byte


class DeskConsumer(AsyncWebsocketConsumer):
    operator: OperatorSession | None = None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self._heartbeat_task: asyncio.Task[None] | None = None
        self._groups: set[str] = set()
        self._busy = asyncio.Lock()  # the operator does one thing at a time
        try:
            await super().__call__(scope, receive, send)
        finally:
            await asyncio.shield(self._leave())

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Skip Channels' `close_old_connections`: audio would queue for its shared thread."""
        if self.operator or message["type"].startswith("websocket."):
            await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        user, query = self.scope["user"], parse_qs(self.scope["query_string"].decode("latin-1"))
        language = query.get("language", [""])[0]
        language = language if language in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE
        operator = OperatorSession(user, self.scope["session"].session_key, language)
        try:
            if not _is_from_our_page(self.scope):
                raise Forbidden
            await in_database(operator.check)
        except Forbidden:
            await self.close()
            return
        self.operator, self._rate_limit, self._heard_at = operator, RateLimit(), time.monotonic()
        self._on_board, self._watched = False, ""
        self._changed = asyncio.Event()
        await self._join(None)
        await self.accept()
        self._heartbeat_task = asyncio.create_task(self._send_heartbeats(operator))

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self.operator:
            return
        self._heard_at = time.monotonic()
        if not self._rate_limit.spend(audio.seconds(bytes_data) if bytes_data else COMMAND_COST_S):
            await self._leave_and_close(CLOSE_BROKE_LIMIT)
        elif bytes_data and len(bytes_data) % 2 == 0:
            self.operator.speak(bytes_data)
        else:
            await self._execute(self.operator, text_data or "")

    async def calls_news(self, message: dict[str, Any]) -> None:
        if any(update["what"] == "call" for update in message["news"]):
            self._changed.set()
        if self.operator and self._on_board:
            held = str(self.operator.call_id) if self.operator.holding else ""
            with translation.override(self.operator.language):
                updates = [_for_board(each, self._watched, held) for each in message["news"]]
            await self._send_json({"type": "news", "news": updates})

    async def call_audio(self, message: dict[str, Any]) -> None:
        is_own_voice = self.operator and self.operator.holding and message["source"] == "operator"
        if not is_own_voice:
            await self.send(bytes_data=SOURCES[message["source"]] + message["audio"])

    async def call_cleared(self, message: dict[str, Any]) -> None:
        await self._send_json({"type": "cleared"})

    async def desk_changed(self, message: dict[str, Any]) -> None:
        self._changed.set()

    async def cases_changed(self, message: dict[str, Any]) -> None:
        self._changed.set()
        await self._send_json({"type": "cases"})

    async def _execute(self, operator: OperatorSession, frame: str) -> None:
        try:
            command = Command.model_validate_json(frame)
            if command.type == "watch":
                self._on_board, self._watched = True, str(command.call)
                await self._send_json({"type": "watching"})
            elif command.type != "here":
                async with self._busy:
                    await in_database(operator.execute, command)
                if command.type == "write":
                    await self._send_json({"type": "written"})
                self._changed.set()
        except ValidationError as error:
            await self._send_json({"type": "error", "message": error.errors()[0]["msg"]})
        except Declined as error:
            await self._send_json({"type": "error", "message": str(error)})
        except Forbidden:
            await self._leave_and_close(CLOSE_REFUSED)

    async def _send_heartbeats(self, operator: OperatorSession) -> None:
        """Send the status every few seconds, and at once when it may have changed."""
        code = CLOSE_TRY_AGAIN
        try:
            while time.monotonic() - self._heard_at < SILENT_FOR_S:
                self._changed.clear()
                async with self._busy:
                    with suppress(DatabaseError, InterfaceError):  # the database may restart
                        status = await in_database(operator.status)
                        await self._join(operator.call_id)
                        await self._send_json(status)
                await asyncio.sleep(STATUS_GAP_S)
                with suppress(TimeoutError):
                    async with asyncio.timeout(HEARTBEAT_S):
                        await self._changed.wait()
        except Forbidden:
            code = CLOSE_REFUSED
        except Exception:
            logger.exception("An operator's socket failed")
        self._heartbeat_task = None
        await self._leave_and_close(code)

    async def _join(self, call_id: UUID | None) -> None:
        await self._subscribe({control.BOARD, *([control.audio_group(call_id)] if call_id else [])})

    async def _subscribe(self, groups: set[str]) -> None:
        before, self._groups = self._groups, groups
        for group in groups:  # renewed each time: the in-memory layer drops a member after a day
            await self.channel_layer.group_add(group, self.channel_name)
        for group in before - groups:
            await self.channel_layer.group_discard(group, self.channel_name)

    async def _leave_and_close(self, code: int) -> None:
        await self._leave()
        await self.close(code)

    async def _leave(self) -> None:
        operator, self.operator = self.operator, None
        if operator:
            async with self._busy:
                if self._heartbeat_task:
                    self._heartbeat_task.cancel()
                await in_database(operator.leave)
            await self._subscribe(set())

    async def _send_json(self, content: dict[str, Any]) -> None:
        await self.send(orjson.dumps(content).decode())


def _for_board(update: dict[str, Any], watched: str, held: str) -> dict[str, Any]:
    """An update for the page: a timeline row for the watched call, only text for the others."""
    shown = {"call": update["call"], "what": update["what"]}
    if update.get("kind") in timeline.SPOKEN:
        shown["line"] = update["text"]
    if update["call"] == watched and update["what"] != "call":
        if update["call"] == held and "for_operator" in update:
            update = update | {"text": update["for_operator"]}
        context = {"row": timeline.row_from(update), "partial": update.get("final") is False}
        shown["html"] = render_to_string("desk/parts/timeline_row.html", context)
    return shown


def _is_from_our_page(scope: dict[str, Any]) -> bool:
    """Browsers send our cookies with any site's socket, so the origin must be exactly ours."""
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    origin, host = headers.get(b"origin", ""), headers.get(b"host", "")
    if origin and origin == settings.PUBLIC_URL:
        return True
    scheme = "https" if scope.get("scheme") == "wss" else "http"
    is_our_host = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return is_our_host and origin == f"{scheme}://{host}"
