"""Celery tasks: slow tools, readying an agent, and the sweep that every app joins."""

import logging
from uuid import UUID

from celery import shared_task
from django.utils import timezone

from tools.definitions.toolbox import toolbox_for
from tools.models import ToolConfig
from tools.registry import Json, ToolContext
from tools.results import Result
from tools.signals import sweeping
from voiceapp.calls.agents import warmup
from voiceapp.calls.entry.admission import TOKEN_LIFE
from voiceapp.calls.live import control, dead_calls
from voiceapp.calls.models import Agent, Call
from voiceapp.calls.tool_runs import saved_runs
from voiceapp.runtime.database import wipe_deleted
from voiceapp.runtime.publishing import publish

logger = logging.getLogger(__name__)


@shared_task
def run_tool(run_id: str, name: str, context: Json, arguments: Json) -> None:
    tool = toolbox_for(ToolConfig.objects.filter(runs=UUID(run_id))).tools.get(name)
    if tool is None:
        logger.error("This worker lacks the tool %s", name, extra={"call": context["call_id"]})
        return

    def deliver(result: Result) -> None:
        message = {"type": "tool_finished", "run": run_id, "output": result.json}
        publish(control.session_group(context["call_id"]), message)

    saved_runs.perform(run_id, tool, ToolContext(**context), arguments, deliver)


@shared_task
def prepare_agent(agent_id: int) -> None:
    for agent in Agent.objects.filter(pk=agent_id):
        for profile in warmup.profiles(agent):
            warmup.prepare(profile)


@shared_task
def sweep() -> None:
    """Close what a dead process left open, then let each app do the same."""
    saved_runs.close_abandoned()
    expired = timezone.now() - 2 * TOKEN_LIFE
    Call.objects.filter(state=Call.State.DIALLING, started_at__lt=expired).delete()
    sweeping.send_robust(sender=None)
    wipe_deleted()


@shared_task
def close_dead_calls() -> None:
    dead_calls.close_lapsed()
