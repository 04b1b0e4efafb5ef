"""Finding the order that is meant, and telling it for the ear."""

from datetime import UTC, date, datetime, time, timedelta

import pytest
from django.utils import timezone

from orders.models import DeliveryOption, Shop, Source
from orders.store.records import LineRecord, ShipmentRecord

TUESDAY_NIGHT = datetime(2022, 4, 5, 23, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("number", "said", "language"),
    [
        ("CMD-1042", "cmd 1042", "en"),
        ("CMD-1042", "ten forty-two", "en"),
        ("CMD-1042", "C M D one oh four two", "en"),
        ("CMD-1243", "1234, no, sorry, 1243", "en"),
        ("CMD-1097", "mille quatre-vingt-dix-sept", "fr"),
        ("#1050", "1050", "en"),
        ("000000042", "42", "en"),
        ("1042-FR", "1042", "en"),
        ("XKBKNABJK", "xkbknabjk", "en"),
        ("XKBKNABJK", "X K B as in Bravo K N A B J K", "en"),
        ("113-4521987-1234502", "113 4521987 1234502", "en"),
        ("ORD-2024-0012", "ord 2024 0012", "en"),
        ("A7KQ2P", "a7kq2p", "en"),
    ],
)
def test_a_number_is_found_as_callers_say_it(calling, add_order, number, said, language):
    add_order(number)

    answer = calling(language=language).check(said, postcode="SW1A 1AA")

    assert answer["order_number"] == number
    assert said not in answer["summary"].replace(number, "")


@pytest.mark.parametrize(("stored", "said"), [("98101-1234", "98101"), ("1000", "01000")])
def test_a_postcode_matches_without_its_extension_or_lost_zero(stranger, add_order, stored, said):
    add_order(postcode=stored)

    assert stranger.check("1042", postcode=said)["status"] == "processing"


def test_the_proof_chooses_between_orders_with_the_same_digits(stranger, add_order):
    add_order("CMD-1042")
    add_order("WEB-1042", postcode="N1 9GU")

    assert stranger.check("1042", postcode="N1 9GU")["order_number"] == "WEB-1042"


def test_two_proved_orders_that_fit_are_offered_as_a_choice(stranger, add_order):
    add_order("CMD-1042")
    add_order("#1042")

    offered = stranger.check("1042", postcode="SW1A 1AA")["orders"]

    chosen = {stranger.check(**choice)["order_number"] for choice in offered}
    assert chosen == {"CMD-1042", "#1042"}


def test_two_shops_orders_with_one_number_can_be_told_apart(ada, add_order):
    add_order("#1", status="shipped")
    add_order("#1", shop=Shop.objects.create(name="Outlet", slug="outlet"))

    offered = ada.check("1")["orders"]

    assert {ada.check(**choice)["status"] for choice in offered} == {"shipped", "processing"}


@pytest.mark.parametrize("said", ["6141", "6410", "140", "61406140"])
def test_a_customers_only_near_miss_is_read_back_and_answered(ada, add_order, said):
    add_order("CMD-6140")

    answer = ada.check(said)

    assert answer["summary"].startswith(f"I heard {said}, and the closest I have is CMD-6140.")
    assert (answer["heard"], answer["status"]) == (said, "processing")


def test_two_near_misses_are_offered_and_not_answered(ada, add_order):
    add_order("CMD-6140")
    add_order("CMD-6142")

    answer = ada.check("6141")

    assert (answer["error"], len(answer["orders"])) == ("near_miss", 2)


def test_a_request_is_never_made_on_a_near_miss(ada, add_order):
    add_order("CMD-6140")

    answer = ada.run("request_cancellation", order_number="6141")

    assert answer["message"] == "I can't find 6141. Did you mean your order CMD-6140?"


def test_the_neighbour_of_a_proved_order_can_be_proved_too(stranger, add_order):
    add_order("1042")
    add_order("1043", postcode="N1 9GU")
    stranger.check("1042", postcode="SW1A 1AA")

    assert stranger.check("1043")["message"].endswith("postcode. Or did you mean 1042?")
    assert stranger.check("1043", postcode="N1 9GU")["order_number"] == "1043"


def test_a_misheard_prefix_is_owned_up_to(ada, add_order):
    add_order()

    assert ada.check("CMB1042")["summary"].startswith("I heard CMB1042, and the closest I have")


def test_misses_lead_to_typing_and_then_to_a_person(stranger):
    first, second, third = (stranger.check("1", postcode=f"N{n} 9GU")["message"] for n in range(3))

    assert "correct me, use the keypad" in first
    assert "keypad" in second
    assert third.endswith("Would you like a person?")


def test_a_signed_in_caller_who_names_no_order_hears_the_latest_open_one(ada, add_order):
    add_order("1")
    add_order("2", status="delivered", placed_at=timezone.now())

    assert ada.check()["order_number"] == "1"


def test_no_number_means_the_order_last_discussed(stranger, add_order):
    add_order()
    assert stranger.check()["ask"] == ["order_number"]
    stranger.check("1042", postcode="SW1A 1AA")

    assert stranger.check()["order_number"] == "CMD-1042"


def test_a_long_list_is_cut_to_the_newest_with_its_count(ada, add_order):
    for day in range(1, 8):
        add_order(f"N{day}", placed_at=datetime(2026, 1, day, tzinfo=UTC))

    listed = ada.run("list_orders")

    assert [order["order_number"] for order in listed["orders"]] == ["N7", "N6", "N5"]
    assert listed["summary"].startswith("You have 7 orders.")


def test_an_anonymous_caller_gets_no_list(stranger, add_order):
    add_order(email="")

    assert stranger.run("list_orders")["error"] == "needs_sign_in"


@pytest.mark.parametrize(
    ("language", "zone", "words"),
    [
        ("en", "UTC", "It left with UPS on Tuesday 5 April 2022."),
        ("fr", "Europe/Paris", "avec UPS le mercredi 6 avril 2022."),
    ],
)
def test_a_day_is_said_in_the_callers_language_and_the_shops_zone(
    calling, add_order, settings, language, zone, words
):
    settings.TIME_ZONE = zone
    add_order(status="shipped", shipments=(ShipmentRecord("UPS", shipped_at=TUESDAY_NIGHT),))

    assert words in calling(email="ada@example.com", language=language).check()["summary"]


def test_no_date_is_given_that_the_record_lacks(ada, add_order):
    add_order(status="shipped", lines=())

    assert ada.check()["summary"] == (
        "Order CMD-1042 has been shipped. I have no delivery date for it."
    )


def test_each_parcel_of_a_split_order_is_told_and_a_late_one_is_called_late(ada, add_order):
    parcels = (
        ShipmentRecord("DPD", "1", "delivered", delivered_at=TUESDAY_NIGHT),
        ShipmentRecord("UPS", "2", "shipped", expected_on=date(2022, 4, 7)),
    )
    add_order(status="shipped", shipments=parcels)

    summary = ada.check()["summary"]

    assert "Parcel 1: It arrived on Tuesday 5 April 2022." in summary
    assert "UPS. It was expected on Thursday 7 April 2022, so it seems to be late." in summary


def test_a_signed_in_owner_hears_the_tracking_number(ada, add_order):
    add_order(status="shipped", shipments=(ShipmentRecord("UPS", "1Z999"),))

    assert "The tracking number is 1Z999." in ada.check()["summary"]


def test_many_items_are_counted_rather_than_read(ada, add_order):
    add_order(lines=tuple(LineRecord(f"Cup {letter}") for letter in "ABCDEFG"))

    assert ada.check()["summary"].endswith("Cup A, Cup B and 5 other items.")


def test_stale_data_is_dated_unless_a_webhook_would_have_told_us(ada, shop, add_order):
    hook = Source.objects.create(shop=shop, kind="json")
    add_order("1", as_of=TUESDAY_NIGHT)
    add_order("2", as_of=TUESDAY_NIGHT, source=hook)
    add_order("3", as_of=timezone.now() - timedelta(hours=1), source=hook)

    assert "as of Tuesday 5 April 2022" in ada.check("1")["summary"]
    assert "as of" not in ada.check("2")["summary"]


def test_the_delivery_schedule_is_the_shops_own(shop, stranger):
    assert stranger.run("delivery_schedule")["error"] == "no_answer"
    hours = {"from_time": time(8), "until_time": time(18, 30)}
    DeliveryOption.objects.create(shop=shop, name="Standard", min_days=2, max_days=4, **hours)

    assert stranger.run("delivery_schedule")["summary"] == (
        "Standard takes 2 to 4 working days, with deliveries from Monday to Friday, "
        "between 8 AM and 6:30 PM."
    )
