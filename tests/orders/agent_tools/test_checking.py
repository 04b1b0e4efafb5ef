"""What `check_order` adds to a status: facts, offers, and other ways to find an order."""

import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from orders.cases.filing import file_case
from orders.cases.handling import change_case
from orders.models import Case, DeliveryOption
from orders.store.records import ContentRecord, LineRecord, ShipmentRecord
from tools.trimming import MAX_OUTPUT_CHARS

APRIL_5 = datetime(2022, 4, 5, 12, tzinfo=UTC)
FOR_OWNERS = "I can only tell %s to customers who are signed in on our website."
ADA = {"email": "ada@example.com", "postcode": "SW1A 1AA"}


@pytest.fixture
def refunded(add_order):
    parcel = ShipmentRecord("DPD", "155", shipped_at=APRIL_5, delivered_at=APRIL_5)
    order = add_order(status="delivered", shipments=(parcel,), placed_at=APRIL_5)
    order.refunds.create(amount=Decimal("12.5"), at=APRIL_5)


def test_each_fact_is_one_sentence(ada, refunded):
    assert ada.check()["facts"] == {
        "carrier": "It was sent with DPD.",
        "when": "Your parcel arrived on Tuesday 5 April 2022.",
        "shipped": "It was shipped on Tuesday 5 April 2022.",
        "placed": "It was placed on Tuesday 5 April 2022.",
        "total": "The total is £71.51.",
        "items": "The order is for Blue teapot.",
        "tracking": "The tracking number is 155.",
        "address": "I can't read out the address, but you will find it in your confirmation.",
        "refund": "We refunded £12.50 on Tuesday 5 April 2022.",
        "case": "I can't see any earlier request about this order.",
        "reason": "Order CMD-1042 has been delivered. Our records don't say why.",
        "receipt": "I have no signature, and no note of where it was left.",
    }


def test_a_proof_unlocks_no_amount_or_tracking_number(stranger, refunded):
    facts = stranger.check("1042", postcode="SW1A 1AA")["facts"]

    assert (facts["total"], facts["tracking"]) == (
        FOR_OWNERS % "amounts",
        FOR_OWNERS % "the tracking number",
    )
    assert facts["refund"] == (
        "A refund was made on Tuesday 5 April 2022."
        " I can only tell the amount to customers who are signed in."
    )


@pytest.mark.parametrize(
    ("due_in_days", "status", "offer"),
    [(-1, "", "report_problem"), (2, "failed", "report_problem"), (0, "", None)],
)
def test_a_late_or_failed_parcel_gets_an_offer_to_chase_it(ada, ship, due_in_days, status, offer):
    ship(due_in_days, status=status)

    assert ada.check().get("offer") == offer


def test_a_long_unshipped_order_can_be_chased_once(ada, add_order):
    add_order()
    answer = ada.check()

    ada.run(answer["offer"], **answer["offer_arguments"])

    assert Case.objects.get().kind == "delivery_problem"
    assert "offer" not in ada.check()


def test_has_been_delivered_is_said_once_and_then_a_report_is_offered(ada, deliver):
    deliver()

    first, second = ada.check(), ada.check()

    assert ("has been delivered" in first["summary"], first.get("offer")) == (True, None)
    assert "has been delivered" not in second["summary"]
    assert second["offer_arguments"] == {"kind": "delivery_problem", "order_number": "CMD-1042"}


def test_a_delivered_order_that_never_came_gets_the_offer_at_once(stranger, deliver):
    deliver()

    answer = stranger.check("1042", postcode="SW1A 1AA", words="I never got it. SW1A 1AA")

    assert answer["offer_arguments"]["words"] == "I never got it. ••••"


@pytest.mark.parametrize("carried_over", ["", "2"])
def test_an_order_is_found_by_its_item(ada, add_order, carried_over):
    add_order("1", status="delivered")
    add_order("2", lines=(LineRecord("Frying pan"),))

    answer = ada.check(carried_over, words="No, not the pan, the teapot")

    assert answer["summary"].startswith("Order 1 has been delivered.")


@pytest.mark.parametrize("status", ["returned", "cancelled"])
@pytest.mark.parametrize("words", ["I've not seen a penny", "My refund hasn't come"])
def test_a_missing_refund_finds_its_order_and_can_be_chased(ada, add_order, status, words):
    add_order("1", status=status)
    add_order("2")

    offered = ada.check(words=words)["offer_arguments"]

    assert offered == {"kind": "payment", "order_number": "1", "words": words}


def test_a_refund_that_was_made_but_has_not_come_can_be_chased(ada, refunded):
    assert "offer" not in ada.check(words="When was my refund?")
    assert ada.check(words="My refund hasn't come")["offer_arguments"]["kind"] == "payment"


def test_an_item_finds_nobody_elses_order(stranger, add_order):
    add_order()

    assert stranger.check(words="Where is my teapot?")["error"] == "needs_number"


def test_an_item_of_a_split_order_gets_its_own_parcels_date(ada, add_order):
    parcels = (
        ShipmentRecord("DPD", "1", delivered_at=APRIL_5),
        ShipmentRecord("UPS", "2", expected_on=date(2022, 4, 7)),
    )
    order = add_order(
        status="shipped", shipments=parcels, lines=(LineRecord("Mug"), LineRecord("Pan"))
    )
    order.shipments.filter(carrier="DPD").update(contents=[{"title": "Mug", "quantity": 1}])

    when = ada.check(words="Where is the mug?")["facts"]["when"]

    assert when == "The parcel with Mug arrived on Tuesday 5 April 2022."


def test_a_guest_hears_what_became_of_a_request_made_on_a_proof(stranger, unshipped):
    change_case(file_case("cancellation", order=unshipped), state="declined", owner=None)

    answer = stranger.check("1042", postcode="SW1A 1AA")

    assert answer["facts"]["case"].startswith("Your cancellation request was declined")
    assert answer["facts"]["case"] in answer["summary"]


def test_long_titles_and_words_leave_the_answer_whole(ada, add_order):
    add_order(lines=tuple(LineRecord(f"{n} " + "very long title " * 30) for n in range(9)))

    answer = ada.check(words="well " * 790)

    assert len(json.dumps(answer, ensure_ascii=False)) <= MAX_OUTPUT_CHARS
    assert answer["summary"].endswith("7 other items.")


@pytest.mark.parametrize("contact", [{"email": "Ada@example.com"}, {"phone": "07700 900 123"}])
def test_a_contact_and_postcode_give_only_the_status_and_dates(stranger, ship, contact):
    ship(2)

    answer = stranger.check(postcode="sw1a1aa", **contact)

    assert (answer["status"], "is expected" in answer["summary"]) == ("shipped", True)
    assert not [each for each in ("1042", "teapot", "DPD", "71.51") if each in json.dumps(answer)]
    assert stranger.check("1042")["error"] == "needs_proof"


def test_a_caller_with_no_number_is_asked_for_a_contact_and_then_the_postcode(stranger, shop):
    assert stranger.check(words="I don't have the order number")["ask"] == ["email", "phone"]
    assert stranger.check(email="bo@example.com")["ask"] == ["postcode"]


def test_without_a_number_a_wrong_postcode_reads_as_an_unknown_customer(calling, unshipped):
    wrong = calling("1").check(email="ada@example.com", postcode="N1 9GU")
    unknown = calling("2").check(email="bo@example.com", postcode="N1 9GU")

    assert wrong.pop("offer_arguments") == {"contact": "ada@example.com"}
    assert unknown.pop("offer_arguments") == {"contact": "bo@example.com"}
    assert wrong == unknown
    assert (wrong["error"], wrong["offer"]) == ("not_verified", "leave_message")


def test_guesses_without_a_number_are_limited_across_calls(calling, unshipped):
    for n in range(10):
        calling(str(n)).check(email="ada@example.com", postcode=f"N{n} 9GU")

    assert calling("last").check(**ADA)["error"] == "too_many_tries"


def test_a_shop_can_require_the_number(stranger, shop, unshipped):
    shop.finds_without_number = False
    shop.save()

    assert stranger.check(**ADA)["offer"] == "leave_message"


def test_every_delivery_option_is_told(stranger, shop):
    for days in range(1, 7):
        option = {"min_days": days, "max_days": days, "order_by": time(12)}
        DeliveryOption.objects.create(shop=shop, name=f"Option {days}", **option)

    assert stranger.run("delivery_schedule")["summary"].endswith("Option 6 takes 6 working days.")
    assert stranger.run("delivery_schedule", words="How much is it?")["error"] == "no_answer"


def test_the_shops_return_window_is_told(stranger, shop):
    answer = stranger.run("delivery_schedule", words="How long is the return period?")

    assert answer["summary"] == "You can ask for a return within 30 days of delivery."


def test_the_tracking_number_is_of_an_order_that_has_one_and_says_which(ada, add_order):
    for number, day in (("1001", 1), ("1002", 2)):
        parcel = ShipmentRecord("DPD", f"15{day}")
        add_order(number, status="shipped", shipments=(parcel,), placed_at=APRIL_5.replace(day=day))
    add_order("1003", placed_at=APRIL_5)

    fact = ada.run("check_order", words="What's the tracking number?")["facts"]["tracking"]

    assert fact.startswith("I have order 1002. The tracking number is 152.")
    assert fact.endswith("has tracking too. For that one, give me its number.")


def test_a_refund_is_not_denied_of_an_order_whose_status_is_unknown(add_order, ada):
    add_order(status="unknown", status_word="Part refunded")

    assert ada.check()["facts"]["refund"] == "I can't tell whether this order has been refunded."


def test_a_product_that_was_never_ordered_is_not_said_to_have_arrived(embedder, ada, refunded):
    answer = ada.check(words="Where is my trampoline?")

    assert answer["summary"].startswith("I couldn't match “trampoline” to an item's name in your")
    assert "facts" not in answer


@pytest.mark.parametrize("thing", ["my stuff", "the parcel", "my tea pot", "my screen name"])
def test_other_words_for_an_order_get_its_status(embedder, ada, refunded, thing):
    assert ada.check(words=f"Where is {thing}?")["summary"].startswith("Order CMD-1042")


def test_each_parcel_has_its_own_carrier(ada, add_order):
    items = {"DPD": "Mug", "UPS": "Pan"}
    parcels = [ShipmentRecord(c, c, contents=(ContentRecord(t, 1),)) for c, t in items.items()]
    lines = tuple(map(LineRecord, items.values()))
    add_order(status="shipped", shipments=tuple(parcels), lines=lines)

    carrier = ada.check(words="Who is bringing the pan?")["facts"]["carrier"]

    assert carrier == "The parcel with Pan went with UPS."


def test_the_earlier_case_is_the_one_about_the_item_that_is_named(ada, add_order):
    order = add_order(status="delivered")
    file_case("item_problem", order=order, items=["Blue teapot"])
    file_case("invoice", order=order)

    told = ada.check(words="I rang about my cracked teapot")["facts"]["case"]

    assert told == "Your request about an item is waiting for our team."
