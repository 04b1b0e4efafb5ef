"""Refunds, and which items are in which parcel, from each kind of source."""

import io
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from orders.models import Case, Customer, EarlyUpdate, Order, Refund
from orders.privacy import customers
from orders.store.records import ContentRecord, RefundRecord, ShipmentRecord
from tests.orders.shops import shopify_fulfilment, shopify_order, woocommerce_order

MARCH_9 = "2026-03-09T10:00:00+00:00"


def refunds(order):
    return [(refund["amount"], refund["at"]) for refund in order["refunds"]]


def contents(order):
    return [[tuple(item.values()) for item in each["contents"]] for each in order["shipments"]]


def payment(**values):
    return {"kind": "refund", "status": "success", "amount": "5.50", "currency": "GBP"} | values


@pytest.mark.parametrize(
    ("transactions", "expected"),
    [
        ([payment()], [("5.50", MARCH_9)]),
        ([payment(status="pending"), payment(status="failure"), payment(status="error")], []),
        ([payment(status="failure"), payment(amount="2.00")], [("2.00", MARCH_9)]),
        ([payment(kind="void")], []),
        ([], []),
        ([payment(currency="USD")], [(None, MARCH_9)]),
    ],
)
def test_a_shopify_refund_is_its_successful_transactions(load, transactions, expected):
    order = shopify_order(refunds=[{"id": 3, "created_at": MARCH_9, "transactions": transactions}])

    assert refunds(load(order, name="o.json")["#2001"]) == expected


def test_shopifys_graphql_shapes(load):
    paid = {"kind": "REFUND", "status": "SUCCESS", "amountSet": {"shopMoney": {"amount": "4.0"}}}
    packed = {"nodes": [{"quantity": 2, "lineItem": {"name": "Cup"}}]}
    order = shopify_order(
        refunds=[{"createdAt": MARCH_9, "transactions": {"nodes": [paid]}}, {"createdAt": MARCH_9}],
        fulfillments=[{"status": "SUCCESS", "fulfillmentLineItems": packed}],
    )

    found = load(order, name="o.json")["#2001"]

    assert (refunds(found), contents(found)) == ([("4.00", MARCH_9)], [[("Cup", 2)]])


def test_woocommerce_refunds_are_negative_and_undated(load):
    order = woocommerce_order(refunds=[{"id": 7, "reason": "", "total": "-4.00"}])

    assert refunds(load(order, name="o.json")["W-88"]) == [("4.00", None)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Order,Total,Refunded Amount\n1,30.00,0.00", []),
        ("Order,Total,refunded_total\n1,30.00,-7.50", [("7.50", None)]),
        ("Commande;Montant remboursé;Remboursé le\n1;7,50 €;2026-03-09 10:00", [("7.50", MARCH_9)]),
        ("Order,Total,Refund date\n1,30.00,2026-03-09 10:00", [(None, MARCH_9)]),
        ("Order,Refund amount,Refund date\n1,7.50,2099-03-09", []),
        ("Order,Refund amount,Refund status\n1,7.50,Pending", []),
        ("Commande;Montant remboursé;État du remboursement\n1;7,50;Effectué", [("7.50", None)]),
        ("Order,Item,Order total,Amount refunded\n1,Cup,30,7\n1,Tea,30,7", [("7.00", None)]),
        ("Order,Item,Order total,Amount refunded\n1,Cup,30,7\n1,Tea,,", [("7.00", None)]),
        ("Order,Item,Amount,Amount refunded\n1,Cup,20,7\n1,Tea,10,7", [("7.00", None)] * 2),
    ],
)
def test_refund_columns(load, text, expected):
    assert refunds(load(text)["1"]) == expected


def test_an_unreadable_refund_is_refused_by_name(load, capsys):
    with pytest.raises(CommandError):
        load("Order,Total,Refunded amount\n1,30.00,some")

    assert "“some” is not a number (Amount refunded)" in "".join(capsys.readouterr())


def test_a_fulfilments_items_wait_with_it_for_the_order(load):
    load(shopify_fulfilment(), name="parcel.json")

    assert contents(load(shopify_order(), name="o.json")["#2001"]) == [[("Teapot", 1), ("Cup", 2)]]


def test_news_of_a_parcel_keeps_its_contents(load):
    load(shopify_order(fulfillments=[shopify_fulfilment()]), name="o.json")
    news = shopify_fulfilment(line_items=[], shipment_status="delivered", updated_at=MARCH_9)

    order = load(news, name="parcel.json")["#2001"]

    assert (order["status"], contents(order)) == ("delivered", [[("Teapot", 1), ("Cup", 2)]])


def test_item_rows_go_in_the_parcel_that_they_name(load):
    rows = "Order,Item,Qty,Tracking\n1,Cup,2,A1\n1,Tea,1,B2\n1,Pot,1,A1\n1,Lid,1,"

    assert contents(load(rows)["1"]) == [[("Cup", 2), ("Pot", 1)], [("Tea", 1)]]


def refund(amount, day=None):
    return RefundRecord(amount and Decimal(amount), day and datetime(2026, 3, day, tzinfo=UTC))


@pytest.mark.parametrize("newer_first", [False, True])
@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ([(5, 1)], [], [(5, 1)]),
        ([(5, 1)], [(5, 1), (3, 2)], [(5, 1), (3, 2)]),
        ([(5, None)], [(5, 1)], [(5, 1)]),
        ([(5, 1), (3, 2)], [(8, None)], [(5, 1), (3, 2)]),
        ([(5, 1)], [(8, None)], [(5, 1), (3, None)]),
        ([(5, 1)], [(4, None)], [(4, None)]),
        ([(5, 1)], [(None, 1)], [(5, 1)]),
    ],
)
def test_two_accounts_of_refunds_agree_in_either_order(
    add_order, older, newer, expected, newer_first
):
    for day, listed in sorted([(10, older), (11, newer)] * 2, reverse=newer_first):
        changed_at = datetime(2026, 3, day, tzinfo=UTC)
        order = add_order(updated_at=changed_at, refunds=tuple(refund(*each) for each in listed))

    assert list(order.refunds.values_list("amount", "at")) == [refund(*each) for each in expected]


@pytest.fixture
def refunded(add_order):
    parcel = ShipmentRecord("DPD", "15501", contents=(ContentRecord('Théière "bleue"', 2),))
    return add_order(shipments=(parcel,), refunds=(refund(5, 1), refund(3), refund(None, 2)))


@pytest.mark.parametrize("format", ["csv", "json"])
def test_our_export_imports_unchanged(refunded, exported, load, format):
    before = exported()
    call_command("export_orders", format=format, stdout=(out := io.StringIO()))
    Order.objects.all().delete()

    assert load(out.getvalue(), name=f"orders.{format}") == before
    assert len(before["CMD-1042"]["refunds"]) == 3


def test_the_admin_shows_them(refunded, admin_client):
    page = admin_client.get(f"/admin/orders/order/{refunded.pk}/change/").text

    assert "5.00 GBP" in page
    assert "2 × Théière &quot;bleue&quot;" in page


def test_they_are_erased_with_the_customer(refunded):
    customers.erase(*(model.objects.all() for model in (Customer, Order, Case, EarlyUpdate)))

    assert not Refund.objects.exists()
