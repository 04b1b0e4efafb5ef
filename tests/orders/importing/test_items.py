"""Lines that are not what the customer is waiting for."""

import pytest

from tests.orders.importing.test_formats import items
from tests.orders.shops import shopify_fulfilment, shopify_order

CARD = {"name": "Gift card", "quantity": 1, "gift_card": True, "requires_shipping": False}
TEAPOT = {"name": "Teapot", "quantity": 1, "requires_shipping": True}


def refunded(order):
    return [refund["amount"] for refund in order["refunds"]]


@pytest.mark.parametrize(
    ("name", "expected", "total"),
    [
        ("removed_item.json", [("Mug", 2)], "20.00"),
        ("child_items.json", [("Rain Jacket", 1)], "44.00"),
        ("html_in_titles.json", [("Cup & Saucer – Blue", 1), ("Apron - Large", 1)], "20.00"),
    ],
)
def test_an_orders_items_are_those_that_the_customer_knows(load_file, name, expected, total):
    (order,) = load_file(name).values()

    assert (items(order), order["total"]) == (expected, total)


def test_a_cancelled_order_keeps_its_items_and_total(load):
    gone = [TEAPOT | {"current_quantity": 0}]
    sent = shopify_order(line_items=gone, current_total_price="0.00", financial_status="voided")

    order = load(sent)["#2001"]

    assert (items(order), order["total"]) == ([("Teapot", 1)], "45.50")


def test_a_cancelled_quantity_is_taken_off(load):
    mugs = {"name": "Mug", "qty_ordered": "3.0000", "qty_canceled": 1, "parent_item_id": None}

    assert items(load([{"increment_id": "1", "items": [mugs]}])["1"]) == [("Mug", 2)]


def test_a_tip_is_no_item_and_angle_brackets_may_be_text(load):
    order = load("Order,Item,Amount\n1,Mug <large>,10\n1,Tip,2\n1,Discount,-1")["1"]

    assert (items(order), order["total"], order["refunds"]) == ([("Mug <large>", 1)], "11.00", [])


@pytest.mark.parametrize(
    ("goods", "shipping", "status"),
    [([CARD], "fulfilled", "delivered"), ([CARD, TEAPOT], "partial", "processing")],
)
def test_a_gift_card_is_no_parcel(load, goods, shipping, status):
    emailed = shopify_fulfilment(line_items=[CARD], tracking_company=None, tracking_number=None)
    sent = shopify_order(line_items=goods, fulfillment_status=shipping, fulfillments=[emailed])

    order = load(sent)["#2001"]

    assert (order["status"], order["shipments"]) == (status, [])


def test_a_gift_card_in_a_table_is_no_parcel(load):
    order = load(
        "Name,Fulfillment Status,Fulfilled at,Lineitem name,Lineitem requires shipping\n"
        "#1,fulfilled,2026-03-03,Gift card,false"
    )["#1"]

    assert (order["status"], order["shipments"]) == ("delivered", [])


@pytest.mark.parametrize(
    ("name", "expected"), [("refund_rows.csv", [("Teapot", 1)]), ("refund_rows_total.csv", [])]
)
def test_a_negative_row_is_a_refund(load_file, name, expected):
    (order,) = load_file(name).values()

    assert items(order) == expected
    assert [(r["amount"], r["at"][:10]) for r in order["refunds"]] == [("30.00", "2026-12-22")]


@pytest.mark.parametrize(
    "text",
    [
        "Order,Item,Qty,Price,Total\n7,Mug,3,5,15\n7,Mug,-2,5,",
        "Order,Item,Qty,Total\n7,Mug,3,15\n7,Mug,2-,10.00-",
        "Order,Item,Qty,Total\n7,Mug,1,(10.00)\n7,Mug,3,15",
        "Commande;Client;Montant\nAV-7;Léa;-10,00 €\n7;Léa;15,00 €",
        '[{"number": "7-R1", "total": -10}, {"number": "7", "total": 15}]',
    ],
)
def test_a_refund_row_finds_its_order(load, text):
    (order,) = load(text).values()

    assert (order["number"], order["total"], refunded(order)) == ("7", "15.00", ["10.00"])


def test_a_credit_note_with_its_own_series_goes_to_nobody_elses_order(load, capsys):
    (order,) = load("Commande;Client;Montant\n7;Léa;15\nAV-7;Paul;-10").values()

    assert refunded(order) == []
    assert "1 refunds left out" in capsys.readouterr().out


def test_a_later_files_refund_is_added_once_and_changes_nothing_else(load):
    load("Order,Status,Total,Refunded amount\n7,Shipped,15,2")

    for _ in range(2):
        order = load("Order,Status,Total\n7,Completed,-10")["7"]

    assert (order["total"], refunded(order)) == ("15.00", ["2.00", "10.00"])
