"""One tool that hangs leaves the others their threads and database connections."""

import asyncio
import threading
from concurrent.futures import wait

import pytest
from django.db import connection, transaction

from tests.support.waiting import eventually
from tools.definitions.toolbox import toolbox_for
from tools.models import ToolRun
from tools.registry import ToolContext
from voiceapp.calls.models import Call
from voiceapp.calls.record.timeline import Timeline
from voiceapp.calls.tool_runs.dispatch import Dispatcher


class Gate:
    """Holds whoever enters, until it opens."""

    def __init__(self):
        self.entered, self.opened = [], threading.Event()

    def hold(self):
        self.entered.append(threading.current_thread())
        assert self.opened.wait(60)
        return {"summary": "At last."}

    def holds(self, count):
        eventually(lambda: len(self.entered) == count, 30)


@pytest.fixture
def gate(server):
    yield (gate := Gate())
    gate.opened.set()


@pytest.fixture
def use(server, agent, monkeypatch):
    """`use(config)` is a new caller's use of a tool. It gives a future of the result."""
    # With no session to get a worker's message, a slow tool's result is read from its row.
    monkeypatch.setattr("voiceapp.calls.tool_runs.dispatch.READ_ROW_EVERY_S", 0.5)

    def start(config):
        tool = toolbox_for([config]).tools[config.name]
        call = Call(agent=agent)

        async def answer():
            dispatcher = Dispatcher(call, [], Timeline(call))
            return await dispatcher.answer(tool, config.name, "{}", confirmed=True)

        return asyncio.run_coroutine_threadsafe(answer(), server.loop)

    return start


def healthy(context: ToolContext) -> dict:
    return {"summary": "Fine."}


@pytest.mark.parametrize("slow", [False, True])
def test_a_hung_tool_is_refused_past_its_share_and_others_still_run(
    settings, add_tool, use, gate, slow
):
    def hung(context: ToolContext) -> dict:
        return gate.hold()

    config = add_tool(hung, slow=slow, timeout_s=60, read_back=lambda context: "Shall I?")
    waiting = [use(config) for _ in range(settings.RUNS_PER_TOOL)]
    gate.holds(settings.RUNS_PER_TOOL)

    refused, other = use(config), use(add_tool(healthy, slow=slow))

    assert (refused.result(30).code, other.result(30).summary) == ("failed", "Fine.")
    assert ToolRun.objects.get(config=config, state="failed").output["detail"] == (
        "Not started: 100 earlier runs have not finished."
    )
    gate.opened.set()
    assert {each.result(30).summary for each in waiting} == {"At last."}
    assert use(config).result(30).summary == "At last."


def test_tools_that_wait_after_using_the_database_hold_no_connection(add_tool, use, gate):
    def patient(context: ToolContext) -> dict:
        list(Call.objects.iterator())
        with transaction.atomic():
            Call.objects.update(cost=0)
        return gate.hold()

    config = add_tool(patient, slow=True, timeout_s=60)
    waiting = [use(config) for _ in range(50)]

    gate.holds(50)
    gate.opened.set()
    assert {each.result(30).summary for each in waiting} == {"At last."}


def test_a_tool_that_hangs_in_a_query_leaves_connections_for_others(add_tool, use, gate):
    began = []

    def stuck(context: ToolContext) -> dict:
        began.append(context)
        with connection.cursor():
            return gate.hold()

    def count(context: ToolContext) -> dict:
        return {"summary": f"{Call.objects.count()} calls."}

    config, other = add_tool(stuck, timeout_s=60), add_tool(count)
    waiting = [use(config) for _ in range(30)]
    eventually(lambda: len(began) == 30)

    assert use(other).result(30).summary == "0 calls."
    gate.opened.set()
    wait(waiting, 30)
