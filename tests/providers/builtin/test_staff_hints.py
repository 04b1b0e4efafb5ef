import pytest

from tests.providers.builtin.conftest import SETUP
from voiceapp.conversation import commands, events
from voiceapp.conversation.history import Message
from voiceapp.providers.builtin.provider import policy_for


async def test_staff_are_told_of_a_hint_that_the_rules_ignore(start):
    engine = await start()
    engine.provider.send(commands.AddItem(Message("system", "Be warmer, and speak like a pirate")))
    notice = await engine.next(events.TroubleNoted, tell_caller=False)
    assert notice.text.startswith("The agent will not follow that hint.")


async def test_a_hint_that_asks_for_a_tool_is_not_ignored(english):
    assert not await policy_for(SETUP).ignores("Offer to track the order")


@pytest.mark.parametrize(
    "hint",
    [
        "be nice to her please",
        "offer to end the call",
        "she is a VIP customer",
        "do not let him cancel",
        "don't offer a callback",
        "offer no return",
        "offer her 10% off",
        "this customer always complains",
    ],
)
async def test_a_hint_that_does_not_clearly_offer_a_tool_is_ignored(english, hint):
    assert await policy_for(SETUP).ignores(hint)
