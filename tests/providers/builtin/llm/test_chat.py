import json
import threading

import pytest

from tests.fakes.chat import MODEL, FakeChat, call, chunk, end, words
from voiceapp.conversation.events import LanguageRequested, TroubleNoted, UsageReported
from voiceapp.conversation.history import Message
from voiceapp.providers.builtin.dialogue.policy import Sentence
from voiceapp.providers.builtin.llm import chat_policy

READ_BACK = {"status": "needs_confirmation", "read_back": "Shall I cancel CMD-1042?"}


@pytest.fixture
def model(settings):
    with FakeChat() as server:
        settings.LLM_URL, settings.LLM_API_KEY = server.url, "secret-key"
        yield server


@pytest.fixture
async def start(model, talk_with):
    talks = []
    yield lambda **outputs: talks.append(talk_with(**outputs)) or talks[-1]
    for talk in talks:
        await talk.policy.close()


async def test_the_model_chooses_tools_and_words_the_answer(model, start):
    talk = start(check_order=[{"summary": "Shipped."}])
    calls = [*call("check_order", {"order_number": "1042"}), *call("list_orders", {}, index=1)]
    model.will_send(*calls, *end("tool_calls"))
    model.will_send(*words("Good news. It has **left**."), *end())

    assert await talk.say("Where's 1042?") == "Good news. It has left."
    assert talk.calls == [("check_order", {"order_number": "1042"}), ("list_orders", {})]
    assert UsageReported(120, 8) in talk.events
    messages = model.requests[1]["messages"]
    assert [each["role"] for each in messages] == ["system", "user", "assistant", "tool", "tool"]
    assert json.loads(messages[3]["content"]) == {"summary": "Shipped."}
    assert (model.requests[1]["model"], model.keys[1]) == (MODEL, "Bearer secret-key")


async def test_calls_that_share_an_index_are_told_apart_by_id(model, start):
    talk = start(check_order=[None])
    model.will_send(*call("check_order", {}), *call("list_orders", {}), *end("tool_calls"))

    await talk.say("Where are they?")

    assert talk.calls == [("check_order", {}), ("list_orders", {})]


async def test_a_sentence_is_said_before_the_next_is_written(model, start):
    rest = threading.Event()
    model.will_send(*words("<think>Hm. Well.</think>Hello. Ho"), rest, *words("w are you?"), *end())
    parts = start().policy.reply([Message("caller", "Hi")])

    assert await anext(parts) == Sentence("Hello.")
    rest.set()
    assert [part async for part in parts] == [Sentence("How are you?"), UsageReported(120, 8)]


async def test_the_read_back_and_its_yes_are_not_left_to_the_model(model, start):
    talk = start(request_cancellation=[READ_BACK])
    model.will_send(*call("request_cancellation", {"order_number": "1042"}), *end("tool_calls"))
    model.will_send(*words("Passed on."), *end())

    assert await talk.say("Get rid of 1042") == READ_BACK["read_back"]
    assert await talk.say("Yes") == "Passed on."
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
    assert 'A yes to "Ring?" means that you should call end_call.' in system


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (500, "it answered 500"),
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

    assert await start().say("Thank you") == (
        "You're welcome. Is there anything else I can help with?"
    )
    never.set()


def test_a_whole_call_goes_through_the_model(model, agent, dial):
    model.will_send(*call("check_order", {}), *end("tool_calls"))
    model.will_send(*words("Could I have its number?"), *end())

    assert "Could I have its number?" in dial().ask("Where is my order?")
    assert "needs_number" in model.requests[1]["messages"][-1]["content"]
