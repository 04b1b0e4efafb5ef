"""A second file of the same orders."""

import pytest
from django.core.management import CommandError

from orders.models import Source


def statuses(orders):
    return [order["status"] for order in orders.values()]


def test_news_of_the_same_day_and_after_a_mistyped_year_gets_in(load_file):
    load_file("same_day_1.csv")

    assert statuses(load_file("same_day_2.csv")) == ["shipped"] * 3


@pytest.mark.parametrize("exported_at", ["2026-12-24", "2027-01-02T16:30"])
def test_an_old_export_takes_nothing_back_whatever_its_time(load_file, exported_at):
    load_file("future_date_1_newer.csv")

    orders = load_file("future_date_2_older.csv", "--exported-at", exported_at)

    assert statuses(orders) == ["delivered", "cancelled", "processing"]


def test_an_order_goes_back_once_it_is_listed_and_allowed(load_file, capsys):
    load_file("withdrawn_1.csv")
    assert statuses(load_file("withdrawn_2.csv")) == ["delivered"]
    assert "O-501: delivered to shipped" in capsys.readouterr().out

    order = load_file("withdrawn_2.csv", "--allow-backwards")["O-501"]

    assert (order["status"], order["expected_on"]) == ("shipped", "2027-01-05")
    assert order["shipments"][0]["delivered_at"] is None


def test_a_workbook_that_lost_its_zeros_has_the_same_orders(load_file):
    load_file("zeros_1.xlsx")

    orders = load_file("zeros_2.csv")

    assert (list(orders), statuses(orders)) == (["0071", "0072"], ["shipped", "cancelled"])


def test_a_carriers_words_give_the_parcel_a_state_that_goes_with_them(load):
    seen = []
    for word in "Label created", "Shipped", "Delayed", "Ready for pickup", "Delivered":
        order = load(f"Order,Status,Tracking\n1,{word},T1")["1"]
        seen.append((order["status"], order["shipments"][0]["status"]))

    assert seen == [
        ("processing", "label_made"),
        ("shipped", ""),
        ("shipped", "delayed"),
        ("shipped", "ready_for_pickup"),
        ("delivered", ""),
    ]


def test_a_delay_with_no_sign_of_a_parcel_ships_nothing(load):
    assert statuses(load("Order,Status\n1,Delayed")) == ["unknown"]


def test_a_remembered_date_order_is_asked_again_when_a_file_contradicts_it(load):
    load("Order,Date\n1,03/04/2026", "--dates", "day-first")

    with pytest.raises(CommandError, match="--dates"):
        load("Order,Date\n2,04/05/2026\n3,04/13/2026")


def test_each_guessed_source_is_named_for_its_first_file(load):
    load("Order,Status\n1,Paid", name="till.csv")
    load("Commande;Montant\n2;5", name="till.csv")

    names = Source.objects.values_list("name", flat=True)
    assert list(names) == ["Files like till.csv", "Files like till.csv (2)"]


def test_an_order_that_is_not_moved_back_is_not_changed_at_all(load):
    before = load("Order,Status\n301,Shipped")

    assert load("Order,Status,Tracking\n0301,Processing,T1") == before


@pytest.mark.parametrize("text", ["TBC", "pending", "UNTRACKED", "none yet", "à venir", "000000"])
def test_a_placeholder_is_no_tracking_number(load, text):
    assert load(f"Order,Status,Tracking\n1,Paid,{text}")["1"]["shipments"] == []
    nested = [{"number": "2", "shipments": [{"carrier": "DPD", "tracking_number": text}]}]
    assert load(nested, name="orders.json")["2"]["shipments"][0]["tracking_number"] == ""


def test_a_tracking_number_may_be_all_letters(load):
    (parcel,) = load("Order,Tracking\n1,ZFRTXKQA")["1"]["shipments"]

    assert parcel["tracking_number"] == "ZFRTXKQA"
