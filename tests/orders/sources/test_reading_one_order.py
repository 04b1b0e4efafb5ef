import threading
from decimal import Decimal

import pytest

from orders.sources.base import ShopError
from orders.sources.connectors import connector_for


@pytest.mark.parametrize("external_id", ["", "7", "gid://shopify/Order/7"])
def test_an_order_from_a_file_is_found_by_its_number(fake_shop, connect, add_order, external_id):
    fake_shop.ship(fake_shop.add_order(days_ago=3), carrier="DPD")
    ours = add_order("#1001", external_id=external_id)

    record = connector_for(connect(fake_shop)).read_order(ours)

    assert (record.status, record.total, record.currency) == ("shipped", Decimal("45.50"), "GBP")
    assert (record.name, record.email, record.postcode) == (
        "Ada Byron",
        "ada@example.com",
        "N1 9GU",
    )
    assert [line[:2] for line in record.lines] == [("Blue teapot", 1), ("Mug", 2)]
    assert [parcel[:2] for parcel in record.shipments] == [("DPD", "TRK10011")]
    assert record.shipments[0].tracking_url == "https://carrier.example/1"


@pytest.mark.parametrize("number", ["100", '1" OR name:"1001', "1002"])
def test_no_other_order_is_taken_for_it(fake_shop, connect, add_order, number):
    fake_shop.add_order()

    assert connector_for(connect(fake_shop)).read_order(add_order(number)) is None


def test_a_shop_that_hangs_is_given_up_on_in_time(fake_shop, connect, add_order):
    released = threading.Event()
    fake_shop.before_reply = lambda request: released.wait()

    with pytest.raises(ShopError, match="did not answer") as failure:
        connector_for(connect(fake_shop), within_s=0.05).read_order(add_order("1001"))

    released.set()
    assert not failure.value.permanent
