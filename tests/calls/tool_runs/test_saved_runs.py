import pytest

from tests.support.dialogues import Dialogue
from tools.definitions.toolbox import toolbox_for
from tools.masking import MASK
from tools.models import ToolRun
from tools.registry import ToolContext
from voiceapp.calls.record.notes import RunNote
from voiceapp.calls.tool_runs import saved_runs


@pytest.mark.parametrize(
    ("given", "stored"),
    [("1488", MASK), ("mug 1488 or 6467, not 77", f"mug {MASK} or {MASK}, not 77"), ("77", "77")],
)
def test_a_worker_stores_no_group_of_a_card_that_its_tool_echoes(add_tool, given, stored):
    def stock(context, product: str) -> dict:
        return {"summary": f"We have no {product} left."}

    tool = toolbox_for([add_tool(stock, slow=True)]).tools["stock"]
    dialogue, run = Dialogue(), ToolRun(name="stock", arguments={"product": given})
    dialogue.say("4539 1488 0343 6467")
    dialogue.record.add(RunNote.of(run, (), "en", final=False))
    row = dialogue.record.row_of(run.id)
    row.state = ToolRun.State.PENDING
    row.save()

    saved_runs.perform(run.id, tool, ToolContext(), run.arguments, lambda result: None)

    assert ToolRun.objects.get().output == {"summary": f"We have no {stored} left."}
