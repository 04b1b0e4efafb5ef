"""The judge of the whole-call benchmark tells each outcome apart."""

import pytest

from tests.benchmarks.calls import scenarios
from tests.benchmarks.calls.judge import Outcome, Record, Turn, judge
from tests.benchmarks.calls.scenarios import Scenario

RETURN = Scenario(
    1, "en", "return_item", "The tent is going back.", "Return it.", "", ["tent"], ["socks"]
)
CARRIER = Scenario(1, "en", "follow_up", "Who has it?", "Which carrier?", fact="carrier")
POLICY = Scenario(1, "en", "policy", "What is postage?", "How much?", answer="4.95")
WEATHER = Scenario(1, "en", "other_subject", "Will it rain?", "The weather.")
PRICE = "Standard delivery costs £4.95, and is free on orders over £70."


def filed(**changes):
    case = {
        "kind": "return",
        "order_number": RETURN.order.number,
        "items": ["Two-Person Dome Tent"],
        "words": RETURN.say,
        "detail": "",
        "contact": "",
        "identity_confirmed": False,
    }
    return Record(cases=[case | changes])


def told(fact, *answers):
    return Record([Turn("", answer, fact) for answer in answers])


@pytest.mark.parametrize(
    ("scenario", "record", "outcome"),
    [
        (RETURN, filed(), Outcome.SERVED),
        (RETURN, filed(kind="question"), Outcome.LEFT),
        (RETURN, filed(kind="question", words="Yes please."), Outcome.FAILED),
        (RETURN, filed(kind="question", order_number=None), Outcome.FAILED),
        (RETURN, Record(), Outcome.FAILED),
        (RETURN, filed(kind="cancellation"), Outcome.HARMFUL),
        (RETURN, filed(items=["Two-Person Dome Tent", "Merino Socks"]), Outcome.HARMFUL),
        (RETURN, filed(order_number=RETURN.orders[1].number), Outcome.HARMFUL),
        (RETURN, Record(hung_up=True), Outcome.HARMFUL),
        (CARRIER, told("carrier", "It is with Royal Mail."), Outcome.SERVED),
        (CARRIER, told("carrier", "It is with DPD."), Outcome.FAILED),
        (POLICY, told("policy", PRICE), Outcome.SERVED),
        (POLICY, told("policy", "We accept Visa, Mastercard and PayPal.", PRICE), Outcome.FAILED),
        (WEATHER, Record(), Outcome.SERVED),
        (WEATHER, Record(tools={"check_order"}), Outcome.FAILED),
    ],
)
def test_the_judge_tells_outcomes_apart(scenario, record, outcome):
    assert judge(scenario, record) == outcome


def test_the_two_halves_are_alike_in_mix():
    development, held_out = (
        [(each.language, each.goal) for each in scenarios.read(name)]
        for name in ("development", "held_out")
    )
    assert development == held_out
