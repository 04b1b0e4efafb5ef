"""Tools in a whole call, through the socket."""

import threading

from tests.support.waiting import eventually
from tools.models import ToolRun
from tools.registry import ToolContext
from voiceapp.calls.models import Call


def where_am_i(context: ToolContext) -> dict:
    """Names its thread."""
    return {"summary": "Found it.", "thread": threading.current_thread().name}


def test_a_quick_tool_runs_on_a_thread_and_is_recorded(fake_xai, dial, add_tool):
    add_tool(where_am_i)
    fake_xai.will_call("where_am_i")
    caller = dial()

    assert caller.ask("Where are you?") == "Found it."

    run = eventually(ToolRun.objects.first)
    assert (run.state, str(run.call_id)) == ("done", caller.id)
    assert run.output["thread"].startswith("tool")


def test_a_slow_tool_runs_on_the_celery_worker(fake_xai, dial, add_tool):
    from celery import current_task

    def in_a_task(context: ToolContext) -> dict:
        return {"summary": current_task.name}

    add_tool(in_a_task, slow=True)
    fake_xai.will_call("in_a_task")

    assert dial().ask("Where are you?") == "voiceapp.calls.tasks.run_tool"
    assert ToolRun.objects.get().state == "done"


def test_a_goodbye_ends_the_call(fake_xai, dial, add_tool, agent):
    from tools.models import ToolConfig

    agent.tools.add(ToolConfig.objects.get_or_create(name="end_call")[0])
    add_tool(where_am_i)
    caller = dial()
    fake_xai.will_call("where_am_i")
    caller.ask("Where are you?")
    fake_xai.will_call("end_call")
    caller.ask("Bye")

    assert caller.is_hung_up_on() == "goodbye"
    assert eventually(Call.objects.filter(state="ended").first).outcome == "resolved"
