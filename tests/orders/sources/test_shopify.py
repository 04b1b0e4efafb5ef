from datetime import date, timedelta
from decimal import Decimal

import pytest
from django.core.management import CommandError
from django.utils import timezone

from orders.models import Connection, Order, Shipment
from orders.sources.base import ShopError
from orders.sources.connectors import connector_for
from tests.fakes.shopify.server import LASTING_TOKEN


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("{ orders(first: 1) { nodes { nmae } } }", "Cannot query field 'nmae'"),
        ("{ orders(first: 1) { nodes { totalPrice } } }", "deprecated"),
        ("{ orders(first: 251) { nodes { id } } }", "first cannot exceed 250"),
    ],
)
def test_the_fake_refuses_what_shopifys_schema_does(shopify, connect, query, cause):
    with pytest.raises(ShopError, match=cause):
        connector_for(connect(shopify)).client.query(query)


def test_a_throttled_query_waits_and_runs(shopify, connect, sync):
    shopify.fill(3)
    shopify.restore_rate = 5000

    def spend_all_once(request):
        if b"query Orders(" in request.body and not shopify.throttled:
            shopify.points = -500

    shopify.before_reply = spend_all_once
    connect(shopify)
    sync()

    assert (shopify.throttled, Order.objects.count()) == (1, 3)


def test_a_load_paces_itself_and_is_never_throttled(shopify, connect, sync):
    shopify.fill(60, days=10)
    shopify.restore_rate, shopify.most_points = 2000, 600
    connect(shopify, quirks={"page_size": 10})

    sync()

    assert (shopify.throttled, Order.objects.count()) == (0, 60)


def test_pages_shrink_to_what_a_query_may_cost_and_pass_the_paging_limit(shopify, connect, sync):
    shopify.fill(50, days=10)
    shopify.most_a_query, shopify.most_paged = 200, 30
    connect(shopify)

    sync()

    assert (Connection.objects.get().quirks, Order.objects.count()) == ({"page_size": 6}, 50)


def test_an_expired_token_is_renewed(shopify, connect, sync):
    connect(shopify)
    sync()
    shopify.expire_tokens()
    shopify.add_order()

    assert "1 new" in sync()


def test_a_lasting_token_is_used_as_it_is(shopify, connect, sync):
    shopify.add_order()
    connection = connect(shopify, client_id="", access_token=LASTING_TOKEN)
    assert "1 new" in sync()

    connection.note(access_token="revoked")

    with pytest.raises(CommandError, match="refused the access token"):
        sync()


def test_an_order_past_the_60_days_is_neither_cancelled_nor_called_fresh(shopify, connect, sync):
    shopify.add_order(days_ago=70)
    connection = connect(shopify)
    sync()
    Order.objects.update(as_of=(read_at := timezone.now() - timedelta(days=3)))
    shopify.scopes.remove("read_all_orders")
    connection.note(checked_at=None)

    assert "only the last 60 days" in sync()
    assert (Order.objects.get().status, Order.objects.get().stale_since) == ("processing", read_at)


def test_what_was_hidden_is_read_once_the_app_may_see_it(shopify, connect, sync):
    shopify.add_order(days_ago=70), shopify.add_order(days_ago=40)
    shopify.scopes, shopify.withheld = ["read_orders"], ["email", "address"]
    connection = connect(shopify)
    assert "withholds this customer data: address, email address." in sync()
    assert [(each.number, each.postcode) for each in Order.objects.all()] == [("#1002", "")]

    shopify.scopes, shopify.withheld = ["read_orders", "read_all_orders"], []
    connection.note(checked_at=None)
    sync()

    assert [each.postcode for each in Order.objects.all()] == ["N1 9GU"] * 2


def test_a_long_order_is_read_whole_with_its_refund(shopify, connect, sync):
    number = shopify.add_order(items=[(f"Bead {n}", 1, "1.00") for n in range(70)])
    shopify.ship(number)
    shopify.refund(number, "2.50")
    connect(shopify)

    sync()

    order = Order.objects.get()
    assert (order.lines.count(), order.status) == (70, "shipped")
    assert order.refunds.get().amount == Decimal("2.50")


@pytest.mark.parametrize("by_webhook", [True, False])
def test_a_carriers_scan_arrives_with_its_estimate(public, shopify, connect, sync, by_webhook):
    shopify.ship(shopify.add_order(days_ago=3), days_ago=2)
    connect(shopify)
    sync()
    shopify.drops_webhooks = not by_webhook

    shopify.scan(1001, "DELAYED", estimate="2031-05-06T12:00:00Z")
    if not by_webhook:
        sync()

    parcel = Shipment.objects.get()
    assert (parcel.carrier, parcel.status, parcel.expected_on) == (
        "DPD",
        "delayed",
        date(2031, 5, 6),
    )
