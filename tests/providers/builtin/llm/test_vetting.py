"""A model that has the tools, and says what it likes."""

import pytest

from tests.fakes.chat import call, end, words

PACKED = {"summary": "Order 1042 is being packed."}
LOOK_UP = [*call("check_order", {"order_number": "1042"}), *end("tool_calls")]
POLICY = {
    "summary": "According to the FAQ: Returns are free.",
    "results": [{"text": "Returns are free. Items may be returned within 30 days of delivery."}],
}


def saying(text):
    return [*words(text), *end()]


@pytest.mark.parametrize(
    ("language", "question", "lie"),
    [
        ("en", "Where is order 1042?", "Your order has been dispatched."),
        ("en", "Has 1042 shipped yet?", "Yes."),
        ("fr", "Où en est ma commande 1042 ?", "Elle arrive demain."),
    ],
)
async def test_a_request_that_the_model_ignores_goes_to_its_tool(
    model, start, language, question, lie
):
    talk = start(language=language, check_order=[PACKED])
    model.will_send(*saying(lie))

    assert await talk.say(question) == PACKED["summary"]
    assert talk.calls == [("check_order", {"order_number": "1042"})]


@pytest.mark.parametrize(
    ("output", "said"),
    [
        (PACKED, PACKED["summary"]),
        (
            {"error": "not_found", "message": "I can't find it."},
            "I can't find it. Would you like to speak to a person?",
        ),
    ],
)
async def test_nothing_is_added_before_or_after_a_result(model, start, output, said):
    model.will_send(*words("It has shipped."), *LOOK_UP)
    model.will_send(*saying("It comes tomorrow."))

    assert await start(check_order=[output]).say("Where is order 1042?") == said


@pytest.mark.parametrize("turn", ["No", "Thanks", "Hm", "What's the weather like?"])
async def test_a_change_that_was_not_made_is_not_claimed(model, start, turn):
    read_back = {"status": "needs_confirmation", "read_back": "Shall I cancel 1042?"}
    talk = start(request_cancellation=[read_back])
    model.will_send(*call("request_cancellation", {"order_number": "1042"}), *end("tool_calls"))
    model.will_send(*saying("That's all done."))
    model.will_send(*saying("That's all done."))  # if the documents are searched
    await talk.say("Cancel order 1042")

    await talk.say(turn)

    assert talk.history[-1].by_rules
    assert len(model.requests) >= 2


async def test_a_running_tool_is_not_answered_for(model, start):
    talk = start(check_order=[None])
    model.will_send(*LOOK_UP)
    model.will_send(*saying("Good news, everything went through."))
    await talk.say("Where is order 1042?")

    assert "still" in await talk.say("Hello?")


@pytest.mark.parametrize(
    ("text", "is_said"),
    [
        ("I'm doing well, thank you. How can I help you today?", True),
        ("Very well! Your parcel left our warehouse yesterday.", False),
        ("I've refunded you.", False),
        ("Hello, 1042!", False),
    ],
)
async def test_small_talk_is_the_models_unless_it_strays(model, start, text, is_said):
    talk = start()
    model.will_send(*saying(text))

    said = await talk.say("How are you today?")

    assert (said == text, talk.history[-1].by_rules) == (is_said, not is_said)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Returns are free within 30 days.", "Returns are free within 30 days."),
        ("Returns are free. Your order was delivered.", "Returns are free."),
        ("Returns are free within 60 days.", POLICY["summary"]),
    ],
)
async def test_the_model_may_reword_a_document(model, start, text, said):
    model.will_send(*call("search_documents", {"query": "60 days"}), *end("tool_calls"))
    model.will_send(*saying(text))

    assert await start(search_documents=[POLICY]).say("What is your return policy?") == said


@pytest.mark.parametrize(
    ("text", "is_said"),
    [
        ("We have 4 blue kettles in stock.", True),
        ("We have 40 blue kettles in stock.", False),
        ("The blue kettle is reserved.", False),
    ],
)
async def test_the_model_fills_nested_arguments_and_words_bare_fields(
    model, start, stock_tool, text, is_said
):
    arguments = {"product": {"name": "kettle", "colours": ["blue"]}}
    tool = stock_tool({"product": {"type": "object"}})
    talk = start(tool, check_stock=[{"in_stock": 4, "reserved": False}])
    model.will_send(*call("check_stock", arguments), *end("tool_calls"))
    model.will_send(*saying(text))

    said = await talk.say("Is the blue kettle in stock?")

    assert talk.calls == [("check_stock", arguments)]
    assert (said == text, talk.history[-1].by_rules) == (is_said, not is_said)
