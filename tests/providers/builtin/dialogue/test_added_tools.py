"""A tool that staff add, with five examples and no code."""

from dataclasses import replace
from typing import Literal

import pytest

from voiceapp.conversation.events import ToolChosen, TroubleNoted

STRING = {"type": "string"}
SIZE = {"type": "string", "enum": ["small", "large", "extra_large"]}


@pytest.mark.parametrize(
    ("properties", "text", "arguments"),
    [
        ({"product": STRING}, "Is the red teapot in stock?", {"product": "red teapot"}),
        ({"sku": STRING}, "Is AB-123 in stock?", {"sku": "AB-123"}),
        ({"count": {"type": "integer"}}, "Do you have twelve in stock?", {"count": 12}),
        ({"size": SIZE}, "Is it in stock in extra large?", {"size": "extra_large"}),
        ({"size": SIZE}, "Is it in stock in small, not large?", {"size": "small"}),
        ({"online": {"type": "boolean"}}, "Is it in stock online?", {"online": True}),
        ({"email": STRING}, "Check the stock for jo@example.com", {"email": "jo@example.com"}),
    ],
)
async def test_a_value_is_taken_from_the_request(
    talk_with, stock_tool, properties, text, arguments
):
    talk = talk_with(stock_tool(properties))

    await talk.say(text)

    assert talk.calls == [("check_stock", arguments)]


@pytest.mark.parametrize(
    ("schema", "question", "answer", "value"),
    [
        (STRING, "What is the shop name?", "Um, it's High Street, please.", "High Street"),
        (STRING | {"x-ask": {"en": "Which shop?"}}, "Which shop?", "Leeds.", "Leeds"),
        ({"type": "integer"}, "What is the shop name?", "one", 1),
        ({"type": "number"}, "What is the shop name?", "two point five", 2.5),
        ({"type": "boolean"}, "Shop name: yes or no?", "No thanks", False),
        (SIZE, "Which shop name: small, large, or extra large?", "the second one", "large"),
        (SIZE, "Which shop name: small, large, or extra large?", "tiny", "small"),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "What is the shop name?", "7", 7),
        ({"type": "array"}, "What is the shop name?", "York and Hull", ["York", "Hull"]),
    ],
)
async def test_a_missing_value_is_asked_for(talk_with, stock_tool, schema, question, answer, value):
    talk = talk_with(stock_tool({"shopName": schema}))

    assert await talk.say("Can you check the stock?") == question
    assert talk.events == [ToolChosen("check_stock")]
    await talk.say(answer)
    assert talk.calls == [("check_stock", {"shopName": value})]


async def test_an_optional_value_is_neither_asked_for_nor_made_up(talk_with, stock_tool):
    properties = {"note": STRING, "size": SIZE, "count": {"type": "integer"}}
    talk = talk_with(stock_tool(properties, optional=properties))

    await talk.say("Is the red one in stock?")

    assert talk.calls == [("check_stock", {})]


async def test_a_bare_id_is_not_carried_over_to_the_next_request(talk_with, stock_tool):
    talk = talk_with(stock_tool({"id": STRING}))
    await talk.say("Is AB-123 in stock?")

    assert await talk.say("Check the stock") == "What is the id?"


async def test_a_number_out_of_range_is_asked_for_again(talk_with, stock_tool):
    talk = talk_with(stock_tool({"count": {"type": "integer", "minimum": 1, "maximum": 9}}))
    await talk.say("Check the stock")

    assert "between 1 and 9" in await talk.say("twelve")
    assert talk.calls == []


@pytest.mark.parametrize("text", ["Never mind", "Where is my order?", "Get me a human"])
async def test_a_way_out_is_not_taken_for_a_value(talk_with, stock_tool, text):
    talk = talk_with(stock_tool({"product": STRING}))
    await talk.say("Check the stock")

    await talk.say(text)

    assert "check_stock" not in dict(talk.calls)


async def test_the_template_is_filled_from_the_result_and_the_arguments(talk_with, stock_tool):
    tool = stock_tool({"sku": STRING}, reply="{sku} is at {shops.name} from {due}")
    output = {"shops": [{"name": "York"}, {"name": "Hull"}], "shops_total": 9, "due": "2031-03-04"}
    talk = talk_with(tool, check_stock=[output])

    assert await talk.say("Is AB-123 in stock?") == (
        "AB-123 is at York and Hull from 4 March 2031. There are 9 in all."
    )


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ({"summary": "Four are left", "count": 4}, "Four are left."),
        (
            {"inStock": True, "state": "on_sale"},
            "Here is what I found. In stock: yes. State: on sale.",
        ),
        ({"results": []}, "I found nothing."),
        ({"result": "We have four."}, "We have four."),
        (
            {"error": "failed", "message": "It broke.", "detail": "500"},
            "It broke. Would you like to speak to a person?",
        ),
        (
            {"results": [{"shop": "York", "count": 0}], "more_results": True},
            "Here is what I found. Results: shop: York, count: 0. "
            "There are more results than I can see.",
        ),
    ],
)
async def test_a_result_with_no_template_is_read_out(talk_with, stock_tool, output, said):
    assert await talk_with(stock_tool(), check_stock=[output]).say("Check the stock") == said


async def test_a_template_that_does_not_fit_is_reported_and_never_spoken(talk_with, stock_tool):
    talk = talk_with(stock_tool(reply="We have {amount}."), check_stock=[{"count": 4}])

    assert await talk.say("Check the stock") == "Here is what I found. Count: 4."
    assert any(isinstance(each, TroubleNoted) and "amount" in each.text for each in talk.events)


def test_it_works_on_a_real_call(add_tool, dial, stock_tool):
    def check_stock(context, product: str, size: Literal["small", "large"]) -> dict:
        return {"left": len(product), "price": 9.5}

    reply = {"en": "We have {left} of the {size} {product}, at {price} each."}
    add_tool(check_stock, examples=stock_tool().examples, reply=reply)
    caller = dial()

    assert caller.ask("Is the red mug in stock?") == "Which size: small or large?"
    assert caller.ask("Large, please") == "We have 7 of the large red mug, at 9.5 each."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("product", "actually cancel my order"),
        ("sku", "actually cancel my order"),
        ("sku", "what have you got in stock"),
    ],
)
async def test_a_request_is_not_taken_for_the_value_awaited(talk_with, stock_tool, name, text):
    talk = talk_with(stock_tool({name: STRING}))
    await talk.say("Check the stock")

    await talk.say(text)

    assert "check_stock" not in dict(talk.calls)


async def test_what_follows_half_an_address_completes_it_at_its_read_back(talk_with, stock_tool):
    read_back = {"status": "needs_confirmation", "read_back": "To there. Shall I go ahead?"}
    tool = replace(stock_tool({"name": STRING, "address": STRING}), changes_things=True)
    talk = talk_with(tool, check_stock=[read_back] * 3)
    for text in ("Can you check the stock?", "Ann Lee", "14 Orchard Close.", "Norwich."):
        await talk.say(text)

    await talk.say("NR2 3AB.")

    address = "14 Orchard Close, Norwich, NR2 3AB"
    assert talk.calls == [("check_stock", {"name": "Ann Lee", "address": address})]


async def test_a_spoken_value_is_said_back_with_the_answer_and_can_be_put_right(
    talk_with, stock_tool
):
    talk = talk_with(stock_tool({"email": STRING}))
    await talk.say("Check the stock")

    answer = await talk.say("jeff dot lee at example dot com", spoken=True)
    await talk.say("No, it's geoff, G-E-O-F-F")

    assert answer.startswith("I heard email address jeff.lee@example.com. ")
    assert talk.calls == [("check_stock", {"email": "geoff.lee@example.com"})]


async def test_another_card_is_asked_for_and_gets_its_own_answer(talk_with, stock_tool):
    talk = talk_with(stock_tool({"card_number": STRING}))
    await talk.say("Check the stock")
    first = await talk.say("600000042")

    assert "600000042" not in first
    assert (await talk.say("No, it's 600000043")).endswith(first)
    assert await talk.say("Check the stock on my other card") == "What is the card number?"


@pytest.mark.parametrize("turn", ["The name is wrong", "Smythe with a T H E"])
async def test_a_value_that_cannot_be_put_right_is_asked_for(talk_with, stock_tool, turn):
    tool = replace(stock_tool({"name": STRING}), changes_things=True)
    talk = talk_with(tool)
    asked = {"status": "needs_confirmation", "read_back": "For Jon Smyth. Shall I go ahead?"}

    async def read_back(_name, _arguments):
        return asked

    talk.run_tool = read_back
    await talk.say("Check the stock")
    await talk.say("Jon Smyth")

    assert await talk.say(turn) == "What is the name?"


@pytest.mark.parametrize("turn", ["Twelve bags, not two", "No, twelve, not two", "Not two, twelve"])
async def test_a_count_is_put_right_at_a_read_back(talk_with, stock_tool, turn):
    talk = talk_with(replace(stock_tool({"bags": {"type": "integer"}}), changes_things=True))

    async def read_back(_name, arguments):
        return {"status": "needs_confirmation", "read_back": f"{arguments['bags']} bags. Shall I?"}

    talk.run_tool = read_back
    await talk.say("Check the stock")
    await talk.say("Two")

    assert await talk.say(turn) == "12 bags. Shall I?"


@pytest.mark.parametrize("turn", ["Something bigger", "I don't want the small"])
async def test_a_vague_answer_stays_on_the_choice(talk_with, stock_tool, turn):
    talk = talk_with(stock_tool({"size": SIZE}))
    question = await talk.say("Check the stock")

    assert (await talk.say(turn)).endswith(question)
