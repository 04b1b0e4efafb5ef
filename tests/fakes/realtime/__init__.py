"""A strict realtime provider on a real socket, in xAI's dialect or OpenAI's.

Left alone it answers every turn, and speaks each tool's output (its `read_back`, `summary` or
`message`). Tell it beforehand what the model is to do with the next turns:

    provider.will_call("check_order", order_number="CMD-1042")
    provider.will_say("You are welcome.")

Or play the provider's side of a call step by step:

    model = provider.connection()
    with model.turn("Where is my order?") as response:
        response.say("Let me look.", seconds=1)
        lookup = response.call("check_order", order_number="CMD-1042")
    assert model.output(lookup)["status"] == "shipped"
    model.wait_until_said("shipped")

Anything that a provider would refuse, or that a caller would suffer from, is a breach, and fails
the test when its fixture ends.
"""

from tests.fakes.realtime.server import FakeProvider
from tests.fakes.realtime.sound import voice

__all__ = ["FakeProvider", "voice"]
