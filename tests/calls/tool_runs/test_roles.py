"""A shop's own tool in the place of a ready-made one."""

import pytest

from tools.models import ToolConfig
from tools.registry import ToolContext


@pytest.fixture
def page_staff(add_tool):
    def add(**output):
        def page_staff(context: ToolContext) -> dict:
            return {"summary": "I am paging a colleague.", **output}

        ToolConfig.objects.filter(name="transfer_to_operator").delete()
        add_tool(page_staff, role="person")

    return add


def test_the_call_stays_with_the_agent_unless_the_tool_sends_it_on(fake_xai, page_staff, dial):
    page_staff()
    fake_xai.will_call("page_staff")
    caller = dial()

    assert caller.ask("A person, please") == "I am paging a colleague."
    assert caller.ask("Thanks") == "I see."
    assert [each["state"] for each in caller.messages if each["type"] == "state"] == ["agent"]


def test_it_can_send_the_call_to_the_queue(fake_xai, page_staff, dial):
    page_staff(to="queue")
    fake_xai.will_call("page_staff")
    caller = dial()
    caller.type("A person, please")

    assert caller.hears("queue") == "You are number 1 in the queue. Please stay on the line."
