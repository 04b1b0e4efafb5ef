"""Tool runs that are saved before they start: slow ones, and confirmed changes.

The row decides what happened. Whoever turns it from pending to running is the only one to run the
tool, and a deadline that finds it still pending knows that nothing was done.
"""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from tools import running
from tools.kinds.base import Tool
from tools.masking import MASK, mask_output
from tools.models import ToolRun
from tools.registry import Json, ToolContext
from tools.results import Error, Failed, Result
from voiceapp.runtime.database import DATABASE_DOWN, retry_while_down

State = ToolRun.State
UNFINISHED = (State.PENDING, State.RUNNING)
# Past its timeout by this much, a run has lost both its worker and its call.
ABANDONED_AFTER = timedelta(seconds=30)


def state_of(result: Result) -> str:
    if isinstance(result, Failed):
        return State.UNKNOWN if result.code == "outcome_unknown" else State.FAILED
    return State.REFUSED if isinstance(result, Error) else State.DONE


def secrets_in(tool: Tool, arguments: Json) -> set[str]:
    properties = tool.spec.parameters.get("properties", {})
    secret = (name for name in arguments if properties.get(name, {}).get("writeOnly"))
    return {str(arguments[name]) for name in secret if arguments[name]}


def perform(
    run_id: UUID | str,
    tool: Tool,
    context: ToolContext,
    arguments: Json,
    deliver: Callable[[Result], object],
) -> None:
    """Run a saved run, unless it was taken already or called off; save and deliver its result."""
    row = ToolRun.objects.filter(pk=run_id)
    if not row.filter(state=State.PENDING).update(state=State.RUNNING):
        return
    began = time.monotonic()
    result = running.run(tool, context, arguments)
    duration_ms = round(1000 * (time.monotonic() - began))

    def save() -> None:
        stored = row.values_list("arguments", flat=True).first()
        secrets = secrets_in(tool, arguments) | _hidden_by_the_gate(arguments, stored)
        # A change that outlived its deadline is settled after all. A late answer stays a timeout.
        row.filter(state__in=[State.RUNNING, State.UNKNOWN]).update(
            state=state_of(result),
            output=mask_output(result.json, context.language, arguments, secrets),
            duration_ms=duration_ms,
        )

    try:
        save()
    except DATABASE_DOWN:
        deliver(result)
        retry_while_down(save)
    else:
        deliver(result)


def _hidden_by_the_gate(given: Any, stored: Any) -> set[str]:
    """What the saved arguments lack. The gate knows the whole call, and a worker does not."""
    if isinstance(given, dict) and isinstance(stored, dict):
        given, stored = list(given.values()), [stored.get(name) for name in given]
    if isinstance(given, list) and isinstance(stored, list):
        return set().union(*map(_hidden_by_the_gate, given, stored))
    if not (isinstance(stored, str) and MASK in stored):
        return set()
    kept = stored.split(MASK)
    hidden, rest = set(), str(given).removeprefix(kept[0]).removesuffix(kept[-1])
    for between in filter(None, kept[1:-1]):
        part, _, rest = rest.partition(between)
        hidden.add(part)
    return hidden | {rest}


def saved_result(run_id: UUID) -> Result | None:
    run = ToolRun.objects.filter(pk=run_id).exclude(state__in=UNFINISHED).first()
    return run.result if run else None


def give_up(run: ToolRun, tool: Tool, language: str) -> Result | None:
    """Close a run whose time is up, and say how it stands. None if it is still being saved."""
    row = ToolRun.objects.filter(pk=run.pk)
    waited_ms = round(1000 * (timezone.now() - run.started_at).total_seconds())
    for state in UNFINISHED:
        code = "outcome_unknown" if run.changes_things and state == State.RUNNING else "timeout"
        result = running.failure(tool, language, code)
        closed = {"state": state_of(result), "output": result.json, "duration_ms": waited_ms}
        if row.filter(state=state).update(**closed):
            return result
    return saved_result(run.pk)


def close_abandoned() -> None:
    """A confirmed change with nobody left to report on it goes to staff, even if it never began."""
    now = timezone.now()
    unfinished: QuerySet[ToolRun] = ToolRun.objects.filter(state__in=UNFINISHED)
    for run in unfinished.filter(started_at__lt=now - ABANDONED_AFTER).select_related("config"):
        timeout = timedelta(seconds=run.config.timeout_s if run.config else 0)
        if run.started_at + timeout + ABANDONED_AFTER < now:
            state = State.UNKNOWN if run.changes_things else State.FAILED
            unfinished.filter(pk=run.pk).update(state=state)
