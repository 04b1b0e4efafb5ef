"""Tools in a whole call, through the socket."""

import threading

import pytest
from celery import current_task
from django.db import connection

from tests.support.waiting import eventually
from tools.models import ToolRun
from tools.registry import ToolContext
from voiceapp.calls.models import Call


def whereabouts(context: ToolContext) -> dict:
    return {"summary": current_task.name if current_task else threading.current_thread().name}


def test_a_quick_tool_runs_on_a_thread_and_is_recorded(fake_xai, dial, add_tool):
    add_tool(whereabouts)
    fake_xai.will_call("whereabouts")
    caller = dial()

    assert caller.ask("Where are you?").startswith("tool")
    run = eventually(ToolRun.objects.first)
    assert (run.name, run.state, str(run.call_id)) == ("whereabouts", "done", caller.id)


def test_a_slow_tool_runs_on_the_celery_worker(fake_xai, dial, add_tool):
    add_tool(whereabouts, slow=True)
    fake_xai.will_call("whereabouts")

    assert dial().ask("Where are you?") == "voiceapp.calls.tasks.run_tool"
    assert ToolRun.objects.get().state == "done"


@pytest.mark.parametrize("slow", [False, True])
def test_tools_of_one_response_run_side_by_side(fake_xai, dial, add_tool, slow):
    all_running = threading.Barrier(3)

    def meet(context: ToolContext, name: str) -> dict:
        all_running.wait(10)
        return {"summary": name}

    add_tool(meet, slow=slow)
    fake_xai.will(lambda response: [response.call("meet", name=name) for name in "abc"])

    assert sorted(dial().ask("All three, please").split()) == ["a", "b", "c"]
    assert len(fake_xai.connection().requests) == 2  # for the typed turn, and for the batch


@pytest.mark.parametrize("slow", [False, True])
def test_a_tool_that_raises_is_admitted_in_its_own_words(fake_xai, dial, add_tool, slow):
    def broken(context: ToolContext) -> dict:
        raise RuntimeError("password=hunter2")

    add_tool(broken, slow=slow, failure_phrase={"en": "The warehouse is not answering."})
    fake_xai.will_call("broken")

    assert dial().ask("Try it") == "The warehouse is not answering."
    assert eventually(ToolRun.objects.first).state == "failed"
    assert "hunter2" not in str(fake_xai.connection().items)


@pytest.mark.parametrize("slow", [False, True])
def test_a_tool_that_hangs_is_given_up_on(fake_xai, dial, add_tool, slow):
    over = threading.Event()

    def hang(context: ToolContext) -> dict:
        over.wait(30)
        return {}

    add_tool(hang, slow=slow, timeout_s=0.3)
    fake_xai.will_call("hang")

    assert dial().ask("Try it").startswith("Sorry")
    over.set()
    assert eventually(ToolRun.objects.first).output["error"] == "timeout"


def test_arguments_past_the_limit_are_refused(fake_xai, dial):
    fake_xai.will_call("search_documents", query="a" * 10_000)
    dial().ask("Search")

    assert eventually(ToolRun.objects.first).output["error"] == "bad_arguments"


def test_a_blocked_query_holds_up_no_other_call(fake_xai, dial, add_tool):
    blocked, released = threading.Event(), threading.Event()

    def block(execute, *query):
        blocked.set()
        assert released.wait(30)
        return execute(*query)

    def count_calls(context: ToolContext) -> dict:
        with connection.execute_wrapper(block):
            return {"summary": f"{Call.objects.count()} calls."}

    add_tool(count_calls)
    fake_xai.will_call("count_calls")
    waiting = dial()
    waiting.type("How many?")
    fake_xai.connection()
    assert blocked.wait(30)

    other = dial(identity="")
    model = fake_xai.connection()
    other.socket.send(b"\1\2" * 480)
    fake_xai.wait_for(lambda: model.audio == b"\1\2" * 480)
    fake_xai.will_call("list_orders")
    assert other.ask("And my orders?").startswith("I can only list orders")

    released.set()
    assert waiting.hears("2 calls.")


def test_a_goodbye_after_an_answer_ends_the_call_as_resolved(fake_xai, dial, add_tool):
    add_tool(whereabouts)
    fake_xai.will_call("whereabouts")
    fake_xai.will_call("end_call")
    caller = dial()
    caller.ask("Where are you?")
    caller.ask("Bye")

    assert caller.is_hung_up_on() == "goodbye"
    assert eventually(Call.objects.filter(state="ended").first).outcome == "resolved"
