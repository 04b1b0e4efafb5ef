"""A later file that is another customer's, or an old export with a fresh time. Model-written."""

import pytest

HEADER = "Order,Date,Customer,Email,Phone,Postcode,Item\n1,"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("2026-03-01,Guest,a@a.fr,,75001,Hat", "2026-03-01,Guest,b@b.fr,,69002,Hat"),
        ("2026-03-01,Invité,a@a.fr,,75001,Hat", "2026-03-01,Invité,b@b.fr,,69002,Hat"),
        ("2026-03-01,,,,75001,Hat", "2026-03-20,,,,69002,Cup"),
        ("2026-03-01,Guest,,,,Hat", "2026-03-20,Guest,,,,Cup"),
        ("2026-03-01,Li Na,a@a.fr,,75001,Hat", "2026-03-20,Li Na,b@b.fr,,69002,Cup"),
        ("2026-03-01,Ada,,1111111111,,Hat", "2026-03-01,Bo,,1111111111,,Hat"),
        ("2026-03-01,Ada,till@a.fr,,75001,Hat", "2026-03-20,Bo,till@a.fr,,69002,Cup"),
    ],
)
def test_a_shared_name_or_placeholder_does_not_make_one_customer(load, capsys, ours, theirs):
    before = load(HEADER + ours)

    assert load(HEADER + theirs) == before
    assert "has the same number: 1." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("2026-03-01,Ada,a@a.fe,,75001,Hat", "2026-03-01,Ada,a@a.fr,,69002,Hat - Blue"),
        ("2026-03-01,Ada,a@a.fr,,75001,Hat", "2026-03-01,Ada,a@a.fr,,69002,Cup"),
        ("2026-03-01,Guest,a@a.fe,,,Hat", "2026-03-01,Guest,a@a.fr,,69002,Hat"),
        ("2026-03-01,,,,75001,Hat", "2026-03-01,,a@a.fr,,69002,Hat"),
    ],
)
def test_a_customers_corrections_get_in(load, ours, theirs):
    load(HEADER + ours)

    order = load(HEADER + theirs)["1"]

    assert (order["email"], order["postcode"]) == ("a@a.fr", "69002")


@pytest.mark.parametrize(
    ("title", "old", "new", "listed"),
    [
        ("Tracking", "A1", "B2", "tracking_number B2 to A1"),
        ("Postcode", "75001", "69002", "postcode 69002 to 75001"),
        ("Total", "30", "20", "total 20.00 to 30.00"),
        ("Refunded amount", "4", "9", "refunded_amount 9.00 to 4.00"),
    ],
)
def test_an_undone_change_is_listed_and_needs_leave(load, capsys, title, old, new, listed):
    text = f"Order,Status,{title}\n1,Shipped,"
    first, second = load(text + old), load(text + new)

    assert load(text + old) == second != first
    assert f"1: {listed}" in capsys.readouterr().out
    assert load(text + old, "--allow-backwards") == first


def test_a_value_may_come_back_with_a_later_status_or_update_time(load):
    for row in "Paid,75001,", "Paid,69002,", "Shipped,75001,2026-03-01":
        order = load(f"Order,Status,Postcode,Updated\n1,{row}")["1"]
    assert order["postcode"] == "75001"

    order = load("Order,Status,Postcode,Updated\n1,Shipped,69002,2026-03-05")["1"]
    assert order["postcode"] == "69002"


@pytest.mark.parametrize(("third", "tracking"), [("Paid", "NEW1"), ("Shipped", "OTHER2")])
def test_a_file_that_mostly_goes_back_replaces_nothing(load, capsys, third, tracking):
    load("Order,Status,Tracking\n1,Delivered,\n2,Shipped,NEW1\n3,Paid,")

    orders = load(f"Order,Status,Tracking\n1,Shipped,\n2,Shipped,OTHER2\n3,{third},\n4,Paid,")

    assert orders["2"]["shipments"][0]["tracking_number"] == tracking
    assert ("2: tracking_number NEW1 to OTHER2" in capsys.readouterr().out) == (tracking == "NEW1")
    assert (orders["1"]["status"], orders["4"]["status"]) == ("delivered", "processing")
