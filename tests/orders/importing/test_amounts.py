"""Totals, refunds and discounts, in the shapes that systems give them. Model-written."""

import pytest

from tests.orders.importing.test_formats import items
from tests.orders.importing.test_items import refunded


def cents(count):
    return {"amount": count, "divisor": 100, "currency_code": "EUR"}


@pytest.mark.parametrize(
    ("money", "total"),
    [
        (cents(1999), "19.99"),
        ({"amount": 1500, "divisor": 1}, "1500.00"),
        ({"amount": 1234, "divisor": 1000}, "1.234"),
        ({"centAmount": 1999, "fractionDigits": 2}, "19.99"),
    ],
)
def test_money_is_scaled_by_its_divisor(load, money, total):
    assert load([{"number": "1", "status": "paid", "total": money}])["1"]["total"] == total


def test_an_etsy_receipt(load):
    receipt = {
        "receipt_id": 77,
        "status": "Partially Refunded",
        "is_shipped": True,
        "grandtotal": cents(4200),
        "transactions": [{"title": "Bowl", "quantity": 2, "price": cents(2100)}],
        "shipments": [{"tracking_code": "T1", "shipment_notification_timestamp": 1772445600}],
        "refunds": [{"amount": cents(350), "created_timestamp": 1772532000}],
    }

    order = load({"count": 1, "results": [receipt]})["77"]

    assert (order["status"], order["total"], order["currency"]) == ("shipped", "42.00", "EUR")
    assert (items(order), order["lines"][0]["price"]) == ([("Bowl", 2)], "21.00")
    assert (refunded(order), order["refunds"][0]["at"][:10]) == (["3.50"], "2026-03-03")
    assert order["shipments"][0]["shipped_at"][:10] == "2026-03-02"


def test_an_items_total_is_summed_even_if_each_is_the_same(load):
    assert load("Order,Item,Item total\n1,Hat,8\n1,Cup,8")["1"]["total"] == "16.00"


@pytest.mark.parametrize(
    ("prices", "others"),
    [
        (("5", "7"), "2,Hat,1,5,12,\n2,Cup, red,1,7,12"),
        (("", ""), "2,Hat,1,5,12,\n2,Cup, red,1,7,12"),
        (("5", "7"), "2,Hat,1,5,5,\n2,Cup,1,7,7,\n3,Hat,1,5,5,\n3,Cup,1,7,7,"),
    ],
)
def test_another_orders_rows_do_not_double_a_total(load, prices, others):
    rows = "".join(f"1,Item {n},1,{price},12,\n" for n, price in enumerate(prices))

    orders = load(f"Order,Item,Qty,Price,Total,Tracking\n{rows}{others}", "--skip-refused")

    assert {order["total"] for order in orders.values()} == {"12.00"}


@pytest.mark.parametrize(
    ("cell", "status", "refunds"),
    [
        ("4,50", "delivered", [("4.50", "")]),
        ("4,50 EUR", "delivered", [("4.50", "")]),
        ("25/03/2026", "delivered", [(None, "2026-03-25")]),
        ("oui", "refunded", []),
        ("non", "delivered", []),
    ],
)
def test_a_column_titled_refunded_is_read_by_its_value(load, cell, status, refunds):
    order = load(f"Commande;Statut;Remboursé\n1;Livrée;{cell}")["1"]

    assert order["status"] == status
    assert [(each["amount"], (each["at"] or "")[:10]) for each in order["refunds"]] == refunds


def test_a_discount_or_a_charge_is_told_from_goods_that_begin_alike(load):
    charges = ["Remise de bienvenue", "Code promo NOEL10", "Loyalty discount (5%)", "Discount 10%"]
    charges += ["Express delivery", "Frais de port Colissimo"]
    goods = ["Remise de jardin", "Coupon de tissu", "Discount stickers", "Shipping boxes"]
    rows = "".join(f"1,Paid,{title},\n" for title in charges + goods)

    order = load(f"Order,Status,Item,Price\n{rows}1,Paid,Spring offer,-3")["1"]

    assert [title for title, _count in items(order)] == goods


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Increment id,Status\n1,closed", "refunded"),
        ("Order,Status\n1,closed", "unknown"),
        ("Commande;Statut\n1;Pas encore expédiée", "processing"),
        ("Order,Status,Shipped on\n1,Partially refunded,2026-03-02", "shipped"),
    ],
)
def test_a_status_word_is_read_as_its_system_means_it(load, text, status):
    assert load(text)["1"]["status"] == status
