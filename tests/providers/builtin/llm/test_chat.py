import json
import threading

import pytest

from tests.fakes.chat import MODEL, call, chunk, end, words
from voiceapp.conversation.events import LanguageRequested, TroubleNoted, UsageReported
from voiceapp.conversation.history import Message
from voiceapp.providers.builtin.llm import chat_policy

READ_BACK = {"status": "needs_confirmation", "read_back": "Shall I cancel CMD-1042?"}
WELCOME = "You're welcome. Is there anything else I can help with?"
MISTRALS_THOUGHT = json.dumps(
    {"choices": [{"delta": {"content": [{"type": "thinking", "thinking": [{"text": "Hm."}]}]}}]}
)


async def test_the_model_chooses_tools_and_is_told_what_they_gave(model, start):
    talk = start(check_order=[{"summary": "Shipped."}], list_orders=[{"summary": "Just one."}])
    calls = [*call("check_order", {"order_number": "1042"}), *call("list_orders", {}, index=1)]
    model.will_send(*calls, *end("tool_calls"))
    model.will_send(*words("Hello."), *end())

    assert await talk.say("Where's 1042?") == "Shipped. Just one."
    assert talk.calls == [("check_order", {"order_number": "1042"}), ("list_orders", {})]
    assert UsageReported(120, 8) in talk.events
    await talk.say("Hello?")
    messages = model.requests[1]["messages"][2:]
    roles = " ".join(each["role"] for each in messages)
    assert roles == "assistant user assistant tool tool assistant user"
    assert messages[2]["tool_calls"][0]["id"] == messages[3]["tool_call_id"]
    assert json.loads(messages[3]["content"]) == {"summary": "Shipped."}
    assert (model.requests[1]["model"], model.keys[1]) == (MODEL, "Bearer secret-key")


@pytest.mark.parametrize("turn", ["Tell me a joke", "Please call me back", "Is it done?"])
async def test_the_rules_drop_their_own_answer_to_a_turn_that_the_model_took(model, start, turn):
    model.will_send(*call("list_orders", {}), *end("tool_calls"))

    assert await start(list_orders=[{"summary": "Just one."}]).say(turn) == "Just one."


async def test_calls_that_share_an_index_are_told_apart_by_id(model, start):
    talk = start(check_order=[None])
    model.will_send(*call("check_order", {}), *call("list_orders", {}), *end("tool_calls"))

    await talk.say("Where are they?")

    assert talk.calls == [("check_order", {}), ("list_orders", {})]


@pytest.mark.parametrize(
    "reply",
    [
        words("<think>Hm. Well.</think>Hello there."),
        words("They greet me. I should greet them.\n</think>\n\nHello there."),
        words("[THINK]Hm. Well.[/THINK]**Hello** there."),
        [chunk(reasoning_content="They greet me. Well."), *words("Hello there.")],
        [MISTRALS_THOUGHT, *words("Hello there.")],
    ],
)
async def test_thoughts_are_not_spoken(model, start, reply):
    model.will_send(*reply, *end())

    assert await start().say("Hi") == "Hello there."


@pytest.mark.parametrize(
    "text",
    [
        'Well. <tool_response>{"error": "not_found"}</tool_response>',
        '{"name": "check_order", "arguments": {}}',
        "[TOOL_CALLS]end_call",
        "<|channel|>analysis<|message|>They thank me.",
        "<think>They thank me. So",
        "Calling goodbye()",
        "```\nbye\n```",
    ],
)
async def test_mark_up_is_not_spoken(model, start, text):
    talk = start()
    model.will_send(*words(text), *end())

    assert await talk.say("Thank you") == WELCOME
    assert "mark-up" in talk.events[0].text


async def test_a_caller_may_speak_before_a_result_is_said(model, start):
    talk = start(check_order=[None])
    model.will_send(*call("check_order", {}), *end("tool_calls"))
    model.will_send(*call("list_orders", {}), *end("tool_calls"))
    await talk.say("Where is it?")

    await talk.say("And the others?")

    assert talk.calls == [("list_orders", {})]


async def test_the_read_back_and_its_yes_are_not_left_to_the_model(model, start):
    talk = start(request_cancellation=[READ_BACK])
    model.will_send(*call("request_cancellation", {"order_number": "1042"}), *end("tool_calls"))

    assert await talk.say("Get rid of 1042") == READ_BACK["read_back"]
    assert await talk.say("Yes") == "Done."
    assert talk.calls == [("request_cancellation", {"order_number": "1042"})]


async def test_another_language_is_not_left_to_the_model(model, start):
    talk = start()

    await talk.say("Do you speak French?")

    assert (talk.events, model.requests) == ([LanguageRequested("fr")], [])


async def test_the_model_is_told_of_hints_and_offers(model, start):
    talk = start()
    talk.history += [Message("system", "Be brief"), Message("agent", "Ring?", offer="end_call")]
    model.will_send(*words("Fine."), *end())

    await talk.say("Hm")

    system = model.requests[0]["messages"][0]["content"]
    assert "Be brief" in system
    assert not await talk.policy.ignores("Be brief")
    assert 'A yes to "Ring?" means that you should call end_call.' in system


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (401, 'it answered 401 {"error": {"message": "Refused Bearer [hidden]"}}'),
        (["{"], "not a chat completion"),
        (['{"error": {"message": "out of memory"}}'], "not a chat completion"),
        ([chunk(content="")], "cut off"),
        ([*call("end_call", {"a": 1})[:3], *end("length")], "cut off"),
        (end(), "empty"),
    ],
)
async def test_the_rules_answer_when_the_model_fails(model, start, reply, cause):
    talk = start(check_order=[{"summary": "Shipped."}])
    model.will_refuse(reply) if isinstance(reply, int) else model.will_send(*reply)

    assert await talk.say("Where is order 1042?") == "Shipped."
    assert talk.calls == [("check_order", {"order_number": "1042"})]
    [trouble] = [each.text for each in talk.events if isinstance(each, TroubleNoted)]
    assert cause in trouble
    assert len(model.requests) == 1


async def test_the_rules_answer_when_the_model_is_silent(model, start, monkeypatch):
    monkeypatch.setattr(chat_policy, "PATIENCE_S", 0.2)
    model.will_send(never := threading.Event())

    assert await start().say("Thank you") == WELCOME
    never.set()


def test_a_whole_call_goes_through_the_model(model, agent, dial):
    model.will_send(*words("Hello there."), *end())
    model.will_send(*call("check_order", {}), *end("tool_calls"))
    caller = dial()

    assert caller.ask("Good morning") == "Hello there."
    assert "order number" in caller.ask("Tell me a joke")
    assert model.requests[0]["messages"][0] == model.checks[-1]["messages"][0]
