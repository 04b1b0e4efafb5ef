"""A parcel that has only a label, is delayed, or waits at a pick-up point."""

import json
from datetime import UTC, datetime

import pytest

from orders.store.records import ShipmentRecord

APRIL_5 = datetime(2022, 4, 5, 12, tzinfo=UTC)
LABEL = ShipmentRecord("UPS", "1", "label_made", APRIL_5)


def test_a_label_has_not_left(ada, add_order):
    add_order(status="shipped", shipments=(LABEL,))

    answer = ada.check()

    assert answer["summary"].startswith(
        "Order CMD-1042 has a shipping label, but no scan from the carrier yet. "
        "The carrier is UPS. I have no delivery date for it."
    )
    assert answer["facts"]["shipped"] == "It has a label, but the carrier has not scanned it yet."
    assert answer["facts"]["carrier"] == "It will go with UPS."
    assert answer["offer"] == "report_problem"  # it was placed long ago


def test_a_label_does_not_ship_an_order(add_order):
    assert add_order(shipments=(LABEL,)).status == "processing"


def test_a_label_beside_a_parcel_that_has_left(ada, add_order):
    add_order(status="shipped", shipments=(ShipmentRecord("DPD", "2", "shipped", APRIL_5), LABEL))

    answer = ada.check()

    assert "Parcel 2: It has a label, but the carrier has not scanned it yet." in answer["summary"]
    assert answer["facts"]["shipped"].endswith("and the rest has not left.")


@pytest.mark.parametrize(
    ("due_in_days", "words"),
    [(3, "The last estimate that I have is"), (-3, "a delay, and I have no new date.")],
)
def test_a_delayed_parcel_gets_the_offer_to_chase_it(ada, ship, due_in_days, words):
    ship(due_in_days, status="delayed")

    answer = ada.check()

    assert words in answer["summary"]
    assert answer["facts"]["when"].startswith("Your parcel is delayed")
    assert answer["offer_question"] == "Shall I ask our team to chase it?"


@pytest.mark.parametrize(
    ("language", "when"),
    [
        ("en", "Your parcel is ready to collect at Corner News."),
        ("fr", "Votre colis vous attend au point de retrait Corner News."),
    ],
)
def test_a_parcel_at_a_pickup_point_is_not_late(calling, ship, language, when):
    ship(-2, status="ready_for_pickup", pickup_point="Corner News")

    answer = calling(email="ada@example.com", language=language).check()

    assert (answer["facts"]["when"], answer.get("offer")) == (when, None)
    assert "Corner News" in answer["summary"]


def test_the_pickup_point_needs_the_order_number(stranger, ship):
    ship(0, status="ready_for_pickup", pickup_point="Corner News")

    answer = stranger.check(email="ada@example.com", postcode="SW1A 1AA")

    assert answer["summary"].endswith("Your parcel is ready to collect.")
    assert "Corner" not in json.dumps(answer)


@pytest.mark.parametrize(
    ("word", "state"),
    [
        ("label_printed", "label_made"),
        ("LABEL_PURCHASED", "label_made"),
        ("delayed", "delayed"),
        ("ready_for_pickup", "ready_for_pickup"),
    ],
)
def test_a_carriers_word_is_imported_and_survives_an_export(load, word, state):
    parcel = {"status": "success", "shipment_status": word, "pickup_location": "Corner News"}
    order = {"number": "7", "status": "shipped", "email": "a@example.com", "fulfillments": [parcel]}

    exported = load([order], name="orders.json")["7"]

    [stored] = exported["shipments"]
    assert (stored["status"], stored["pickup_point"]) == (state, "Corner News")
    assert load([exported | {"number": "8"}], name="again.json")["8"]["shipments"] == [stored]


@pytest.mark.parametrize("word", ["Ready to collect", "Awaiting Pickup", "Prête à être retirée"])
def test_an_order_to_collect_from_the_shop_was_never_shipped(load, ada, word):
    stored = load(f"Order,Status,Email,Date\n7,{word},ada@example.com,2022-04-05")["7"]

    answer = ada.check()

    assert (stored["status"], stored["shipments"]) == ("ready_to_collect", [])
    assert answer["summary"] == "Order 7 is ready to collect."
    assert {answer["facts"][name] for name in ("when", "shipped", "carrier")} == {
        "Your parcel is ready to collect."
    }
    assert "offer" not in answer
    assert ada.check()["summary"].endswith("is not on its way to you.")


@pytest.mark.parametrize(
    ("parcel", "where"),
    [
        ({}, ""),
        ({"carrier": "UPS"}, " I don't have the address of the pick-up point."),
        ({"pickup_point": "Corner News"}, " It is waiting at Corner News."),
    ],
)
def test_a_parcel_to_collect_is_told_as_that_first(ada, add_order, parcel, where):
    waiting = ShipmentRecord(status="ready_for_pickup", **parcel)
    add_order(status="shipped", shipments=(waiting,), lines=())

    assert ada.check()["summary"] == f"Order CMD-1042 is ready to collect.{where}"


def test_a_file_of_payments_leaves_an_order_ready_to_collect(load):
    load("Order,Status\n7,Ready to collect")

    assert load("Order,Payment status\n7,Paid")["7"]["status"] == "ready_to_collect"
