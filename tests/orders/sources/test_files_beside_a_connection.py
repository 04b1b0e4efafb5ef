"""A connected shop is the truth for its orders."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orders.models import Connection, Order

FILE = (
    "Order,Customer,Postcode,Product,Status,Tracking,Refunded amount\n"
    "1001,Ada Byron,N1 9GU,Mug,Shipped,T1,5.00\n"
    "9,Bo Lee,E1 6AN,Jug,Shipped,T2,"
)


def story(order):
    return order["status"], len(order["lines"]), order["shipments"], order["refunds"]


def test_a_file_does_not_change_its_orders(fake_shop, connect, sync, load, exported, capsys):
    fake_shop.add_order(days_ago=1)
    connect(fake_shop)
    sync()
    (before,) = exported().values()

    orders = load(FILE, "--allow-backwards")

    assert (orders[before["number"]], orders["9"]["status"]) == (before, "shipped")
    said = capsys.readouterr().out
    assert "details that they lack: 1001." in said
    assert "1 new, 1 left as the connected shop has them" in said


def test_a_file_gives_the_details_that_it_withholds(woocommerce, connect, sync, load):
    woocommerce.add_order(days_ago=1)
    connect(woocommerce)
    sync()
    Order.objects.update(postcode="")

    assert load(FILE)["1001"]["postcode"] == "N1 9GU"


def test_it_takes_over_an_order_that_a_file_told(fake_shop, connect, sync, load, exported):
    fake_shop.add_order(days_ago=1)
    load(FILE.rpartition("\n")[0])
    connect(fake_shop)

    sync()

    assert list(map(story, exported().values())) == [("processing", 2, [], [])]


@pytest.mark.parametrize("change", [{"is_on": False}, {"visible_days": 60}])
def test_a_file_speaks_for_what_it_no_longer_shows(woocommerce, connect, sync, load, change):
    woocommerce.add_order(days_ago=1)
    connect(woocommerce)
    sync()
    Connection.objects.update(**change)
    Order.objects.update(placed_at=timezone.now() - timedelta(days=90))

    assert load(FILE)["1001"]["status"] == "partly_shipped"
