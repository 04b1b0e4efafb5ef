"""Running a call's tools: quick ones on a thread, slow ones on Celery, changes only after a yes."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import TypeVar
from uuid import UUID

import orjson
from django.conf import settings
from django.db import close_old_connections
from django.utils import translation
from django.utils.translation import gettext as _

from tools import running
from tools.kinds.base import Tool
from tools.models import ToolRun
from tools.registry import Json, ToolContext, ToolError
from tools.results import NeedsConfirmation, Result, from_json
from voiceapp.calls.models import Call
from voiceapp.calls.record.masked_record import MaskedRecord
from voiceapp.calls.record.timeline import Timeline
from voiceapp.calls.tasks import run_tool
from voiceapp.calls.tool_runs import saved_runs
from voiceapp.calls.tool_runs.changes import Change, Changes
from voiceapp.conversation.history import Item
from voiceapp.runtime.database import DATABASE_DOWN, in_database

logger = logging.getLogger(__name__)
T = TypeVar("T")

MAX_ARGUMENTS_CHARS = 10_000
READ_ROW_EVERY_S = 2.0  # a result's message can be lost; its row cannot
GIVE_UP_S = 1.0

# Separate from the database's threads, as a tool that hangs keeps its thread.
_threads = ThreadPoolExecutor(settings.TOOL_THREADS, thread_name_prefix="tool")


class Dispatcher:
    def __init__(self, call: Call, history: list[Item], timeline: Timeline) -> None:
        self._call, self._timeline = call, timeline
        self._results: dict[str, asyncio.Future[Result]] = {}  # awaited from workers, by run
        self._changes = Changes(call.id, history)
        self._one_change_at_a_time = asyncio.Lock()

    async def answer(
        self, tool: Tool | None, name: str, arguments_json: str, *, confirmed: bool = False
    ) -> Result:
        """The one result of a tool call. It comes by the tool's deadline, and never raises.

        Only the session's own calls are ever `confirmed`; a model's go through the read-back.
        """
        run = ToolRun(call_id=self._call.id, name=name, state=ToolRun.State.RUNNING)
        arguments, language = _parse(arguments_json), self._call.language
        if tool is None:
            result = running.failure(None, language, "unknown_tool")
        elif arguments is None:
            detail = "The arguments must be one short JSON object."
            result = running.failure(tool, language, "bad_arguments", detail)
        else:
            run.config_id, run.arguments = tool.config.pk, running.tidy(tool, arguments)
            self._timeline.tool_started(run, saved_runs.secrets_in(tool, run.arguments))
            if tool.spec.changes_things:
                async with self._one_change_at_a_time:
                    result = await self._change(tool, run, confirmed)
            elif self._call.is_rehearsal and tool.spec.role == "adds_words":
                result = self._rehearsed()  # it has no read-back, yet it writes to a real case
            elif tool.config.slow:
                result = await self._run_saved(tool, run, self._context(run.id))
            else:
                result = await self._run_on_thread(running.run, tool, run)
        record = partial(self._timeline.tool_finished, run, result, tool.spec.role if tool else "")
        asyncio.get_running_loop().call_soon(record)  # the provider gets the result first
        return result

    def deliver(self, run_id: str, result: Result) -> None:
        if (awaited := self._results.get(run_id)) and not awaited.done():
            awaited.set_result(result)

    def turn_transcribed(self) -> None:
        self._changes.transcribed.set()

    async def close(self) -> None:
        """A caller who says yes and hangs up still gets their change."""
        for change in self._changes.agreed_but_not_made():
            arguments = orjson.dumps(change.arguments).decode()
            answer = self.answer(change.tool, change.tool.spec.name, arguments, confirmed=True)
            with suppress(TimeoutError):  # by then it is saved, and runs without the call
                await asyncio.wait_for(answer, GIVE_UP_S)

    async def _change(self, tool: Tool, run: ToolRun, confirmed: bool) -> Result:
        change, language = Change(tool, run.arguments), self._call.language
        if (result := self._changes.result_if_made(change)) is not None:
            return result
        # An urgent message changes no order, and must reach staff even if the caller hangs up.
        confirmed |= tool.spec.role == "message" and run.arguments.get("urgent") is True
        if not (confirmed or await self._changes.take_yes(change)):
            result = await self._run_on_thread(running.read_back, tool, run)
            if not self._changes.was_offered(change, result, language):
                if isinstance(result, NeedsConfirmation):
                    self._changes.asked(change, result.read_back, language)
                return result
        if self._call.is_rehearsal:
            return self._rehearsed()
        run.changes_things = True
        result = await self._run_saved(
            tool, run, self._context(self._changes.idempotency_key(change))
        )
        if saved_runs.state_of(result) in (ToolRun.State.DONE, ToolRun.State.UNKNOWN):
            self._changes.made(change, result)
        return result

    def _rehearsed(self) -> Result:
        with translation.override(self._call.language):
            return from_json({"summary": _("This is a rehearsal, so nothing was changed.")})

    async def _run_on_thread(
        self, act: Callable[[Tool, ToolContext, Json], Result], tool: Tool, run: ToolRun
    ) -> Result:
        context = self._context(run.id)

        def work() -> Result:
            try:
                arguments = self._timeline.masked.arguments_for(
                    tool, run.arguments, context.language
                )
            except ToolError as refusal:
                return from_json(refusal.output)
            return act(tool, context, arguments)

        try:
            async with asyncio.timeout(tool.config.timeout_s):
                return await asyncio.wrap_future(_threads.submit(_closing_connections, work))
        except TimeoutError:
            return running.failure(tool, self._call.language, "timeout")

    async def _run_saved(self, tool: Tool, run: ToolRun, context: ToolContext) -> Result:
        loop = asyncio.get_running_loop()
        awaited = self._results[str(run.id)] = loop.create_future()

        def deliver(result: Result) -> None:
            loop.call_soon_threadsafe(self.deliver, str(run.id), result)

        # The end of the call does not cancel this.
        launch = partial(_launch, tool, run, context, self._timeline.masked, deliver)
        launching = _threads.submit(_closing_connections, launch)
        try:
            async with asyncio.timeout(tool.config.timeout_s):
                while not (await asyncio.wait([awaited], timeout=READ_ROW_EVERY_S))[0]:
                    with suppress(*DATABASE_DOWN):  # it may be back before the deadline
                        if result := await in_database(saved_runs.saved_result, run.id):
                            return result
                return awaited.result()
        except TimeoutError:
            if launching.cancel():
                return running.failure(tool, context.language, "timeout")
            with suppress(TimeoutError, *DATABASE_DOWN):
                giving_up = in_database(saved_runs.give_up, run, tool, context.language)
                if result := await asyncio.wait_for(giving_up, GIVE_UP_S):
                    return result
            code = "outcome_unknown" if run.changes_things else "timeout"
            return running.failure(tool, context.language, code)
        finally:
            del self._results[str(run.id)]

    def _context(self, run_id: UUID) -> ToolContext:
        call = self._call
        return ToolContext(str(call.id), call.language, call.email, call.address, str(run_id))


def _launch(
    tool: Tool,
    run: ToolRun,
    context: ToolContext,
    record: MaskedRecord,
    deliver: Callable[[Result], object],
) -> None:
    """Save the run and set it going, here or on a worker."""
    try:
        arguments = record.arguments_for(tool, run.arguments, context.language)
        row = record.row_of(run.id)
        row.state, row.changes_things = ToolRun.State.PENDING, run.changes_things
        row.save(force_insert=True)
    except ToolError as refusal:
        deliver(from_json(refusal.output))
        return
    except Exception:
        logger.exception("A run could not be saved, so is not run", extra={"call": run.call_id})
        deliver(running.failure(tool, context.language))
        return
    if not tool.config.slow:
        saved_runs.perform(run.id, tool, context, arguments, deliver)
        return
    try:
        message = [str(run.id), run.name, asdict(context), arguments]
        run_tool.apply_async(message, expires=tool.config.timeout_s, argsrepr="(…)")
    except run_tool.OperationalError:
        logger.exception("The queue is unreachable", extra={"call": run.call_id})
        if result := saved_runs.give_up(run, tool, context.language):
            deliver(result)


def _closing_connections(work: Callable[[], T]) -> T:
    try:
        return work()
    finally:
        close_old_connections()


def _parse(arguments_json: str) -> Json | None:
    with suppress(orjson.JSONDecodeError):
        if len(arguments_json) <= MAX_ARGUMENTS_CHARS:
            arguments = orjson.loads(arguments_json.strip() or "{}")
            return arguments if isinstance(arguments, dict) else None
    return None
