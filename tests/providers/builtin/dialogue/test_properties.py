"""The dialogue's rules, over random conversations with tools that answer at random."""

import random
import re

import pytest

from tests.support.talk import Talk, ready_made_tools
from voiceapp.calls.tool_runs import consent
from voiceapp.providers.base import Setup
from voiceapp.providers.builtin.provider import policy_for

GOODBYES = ["Thanks, bye"]
NOES = ["No", "No thanks"]
PERSON = ["Let me talk to a human, my parcel is late"]
URGENT = ["The lamp caught fire"]
AGAIN = ["Could you say that again?"]
CANCELS = ["Cancel order 1042", "I want to cancel"]
OTHERS = [
    "Yes",
    "Yes",
    "Yes. And when will it come?",
    "Yes, but the other one",
    "uh huh",
    "1043",
    "75011",
    "Where is my order?",
    "Who is delivering it?",
    "Was my cancellation accepted?",
    "Hold on",
    "The mug arrived broken",
    "What is your returns policy?",
    "Who won the cup?",
    "blargh",
    "Hello?",
    "I don't know",
    "Never mind",
    "You are useless",
    "Don't hang up",
    "I'm done waiting",
    "Thanks",
    "Remove one item, I still want the rest",
    "Has my refund been paid?",
    "Call me back",
]
TURNS = GOODBYES + NOES + PERSON + URGENT + AGAIN + CANCELS + OTHERS
NEEDS_NUMBER = {"error": "needs_number", "message": "Which order?", "ask": ["order_number"]}
REFUSED = {"error": "not_possible", "message": "I can't."}
NOBODY = {"error": "nobody_free", "message": "Away. Ring you?", "offer": "request_callback"}
FOUND = {"summary": "It has left.", "facts": {"carrier": "By DHL.", "when": "On Monday."}}
LATE = FOUND | {"offer": "report_problem", "offer_question": "Shall I chase it?"}


class RandomCall(Talk):
    def __init__(self, seed):
        super().__init__(Setup(tools=ready_made_tools()), self.answer)
        self.random = random.Random(seed)
        self.changes = {tool.name for tool in self.setup.tools if tool.changes_things}
        self.made = []

    async def answer(self, name, arguments):
        read_back = f"Shall I send {name}?"
        if name == "transfer_to_operator":
            return NOBODY
        if name not in self.changes:
            return self.random.choice([FOUND, LATE, REFUSED, NEEDS_NUMBER])
        if arguments.get("urgent") or consent.agreed(self.history, read_back, "en"):
            self.made.append(name)
            return {"summary": f"Sent as case {len(self.made)}."}
        asks = {"status": "needs_confirmation", "read_back": read_back}
        return self.random.choice([asks, asks, NEEDS_NUMBER, REFUSED])


@pytest.mark.parametrize("seed", range(25))
async def test_the_rules_hold_whatever_is_said(seed):
    call, before, said = RandomCall(seed), "", []

    for _ in range(14):
        turn, made = call.random.choice(TURNS), len(call.made)
        read_back = (await call.policy.follow(call.history)).read_back
        said.append(turn)
        answer = await call.say(turn)
        said.append(answer)
        called = dict(call.calls)
        if "end_call" in called:
            assert turn in GOODBYES or (turn in NOES and "anything else" in before), said
            break
        assert answer, said
        assert answer != before or turn in AGAIN, said
        assert "transfer_to_operator" in called or turn not in PERSON, said
        assert turn not in URGENT or turn in call.words["leave_message"], said
        assert "request_return" not in called, said
        assert "request_cancellation" not in called or set(CANCELS) & set(said), said
        if read_back and not (await call.policy.follow(call.history)).read_back:
            is_settled = len(call.made) > made or read_back.tool in called
            assert is_settled or re.search("Nothing (more )?has been passed on", answer), said
        before = answer

    assert await policy_for(call.setup).follow(call.history) == await call.policy.follow(
        call.history
    )
