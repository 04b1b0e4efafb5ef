"""A shop's HTTP tool on a call with the built-in engine."""

import pytest

from voiceapp.demo.loading import load

STOCK = {
    "type": "function",
    "name": "check_stock",
    "parameters": {"properties": {"product": {"type": "string"}}, "required": ["product"]},
    "examples": [
        "Do you have bells in stock?",
        "Is the pump available?",
        "Do you sell locks?",
        "Have you got any saddles left?",
        "Do you have gloves available?",
    ],
    "follow_ups": {
        "price": {"examples": ["How much is it?", "What's the price?"], "reply": "It is {price}."}
    },
}


@pytest.fixture
def stock(declare, web):
    web.answers({"left": 4, "price": 20})
    return lambda **more: declare(**STOCK, http={"url": web.url}, slow=False, **more)


def test_a_follow_up_is_answered_without_another_request(stock, web, dial):
    stock()
    caller = dial()

    assert (
        caller.ask("Do you have helmets available?") == "Here is what I found. Left: 4. Price: 20."
    )
    assert caller.ask("And how much is it?") == "It is 20."
    assert [request.target for request in web.requests] == ["/?product=helmets"]


def test_each_product_is_looked_up(stock, web, dial):
    stock(reply="We have {left} {product}.")

    said = dial().ask("Do you have bells and helmets in stock?")

    assert sorted(said.rstrip(".").split(". ")) == ["We have 4 bells", "We have 4 helmets"]


def test_the_order_and_its_proof_are_asked_for(declare, web, dial):
    load()
    web.answers({"years": 2})
    declare(
        type="function",
        name="warranty",
        http={"url": web.url + "/{order.number}"},
        examples=["When does my warranty end?", "Is my warranty still valid?"],
        reply="{order.number} has {years} years left.",
        slow=False,
    )
    caller = dial()

    assert "order number" in caller.ask("When does my warranty end?")
    assert "postcode" in caller.ask("ten forty-two")
    assert caller.ask("75011") == "CMD-1042 has 2 years left."
    assert [request.target for request in web.requests] == ["/CMD-1042"]
