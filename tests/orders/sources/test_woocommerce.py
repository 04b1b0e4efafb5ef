import pytest

from orders.models import Connection, Order
from tests.orders.shops import woocommerce_order


@pytest.mark.parametrize("strips_header", [False, True])
@pytest.mark.parametrize("plain_links", [False, True])
def test_a_hosts_ways_are_found_once(woocommerce, connect, sync, strips_header, plain_links):
    woocommerce.strips_header, woocommerce.plain_links = strips_header, plain_links
    woocommerce.add_order(days_ago=1)
    connect(woocommerce)
    assert "1 new" in sync()
    woocommerce.requests.clear()

    sync()

    assert ["consumer_secret" in each.query for each in woocommerce.requests] == [strips_header] * 2


def test_a_page_that_the_key_may_not_read_is_not_the_end(woocommerce, connect, sync):
    woocommerce.fill(9, days=10)
    woocommerce.unreadable = [102, 103, 104, 105]
    connect(woocommerce, quirks={"page_size": 3})

    sync()

    assert sorted(int(each.number) for each in Order.objects.all()) == [1001, *range(1006, 1010)]


def test_pages_shrink_to_the_size_that_a_reply_may_have(woocommerce, connect, sync):
    woocommerce.fill(30, days=10)
    for order in woocommerce.orders.values():
        order["meta_data"].append({"key": "_label", "value": "x" * 75_000})
    connect(woocommerce)

    sync()

    assert (Connection.objects.get().quirks, Order.objects.count()) == ({"page_size": 25}, 30)


def test_a_basket_is_not_an_order(woocommerce, connect, sync):
    woocommerce.order(woocommerce.add_order())["status"] = "checkout-draft"
    connect(woocommerce)

    assert ("No change" in sync(), Order.objects.count()) == (True, 0)


def test_a_key_that_can_only_read_still_polls(public, woocommerce, connect, sync):
    woocommerce.can_write = False
    woocommerce.add_order()
    connect(woocommerce)

    report = sync()

    assert all(each in report for each in ("1 new", "can only read", "There are no webhooks"))


def test_its_own_fulfilments_are_read_once(woocommerce, connect, sync):
    woocommerce.fulfil(woocommerce.add_order(days_ago=1), lines=[1])
    connect(woocommerce)
    sync()
    woocommerce.requests.clear()
    sync()

    order = Order.objects.get()
    parcel = order.shipments.get()
    assert (order.status, len(woocommerce.requests)) == ("partly_shipped", 2)
    assert (parcel.carrier, parcel.tracking_number) == ("Royal Mail", "TRK10011")
    assert parcel.contents == [{"title": "Mug", "quantity": 2}]


@pytest.mark.parametrize(
    ("word", "status"),
    [
        ("fulfilled", "shipped"),
        ("partially_fulfilled", "partly_shipped"),
        ("unfulfilled", "processing"),
    ],
)
def test_a_fulfilment_status_moves_an_order_on(load, word, status):
    meta = [{"key": "_fulfillment_status", "value": word}]

    assert load([woocommerce_order(meta_data=meta)], name="o.json")["W-88"]["status"] == status


@pytest.mark.parametrize(
    ("key", "item", "carrier", "day"),
    [
        ("wc_shipment", {"tracking_provider": "royal-mail"}, "Royal Mail", ""),
        ("wc_shipment", {"custom_tracking_provider": "iPost"}, "iPost", ""),
        ("wc_shipment", {"tracking_provider": "ups", "date_shipped": "1772798400"}, "UPS", "03-06"),
        ("aftership", {"additional_fields": {"ship_date": "2026-03-06"}}, "", "03-06"),
        ("aftership", {"slug": "dpd-uk", "additional_fields": {"ship_date": "soon"}}, "DPD UK", ""),
        ("yqtrack", {"tracking_provider": "100001", "tracking_provider_name": "DHL"}, "DHL", ""),
        (
            "yqtrack",
            {"tracking_provider": "100001", "tracking_shipdate": "2026-03-06"},
            "",
            "03-06",
        ),
    ],
)
def test_each_tracking_plugins_parcel_is_read(load, key, item, carrier, day):
    entry = {"key": f"_{key}_tracking_items", "value": [item | {"tracking_number": "AB1"}]}

    orders = load([woocommerce_order(meta_data=[entry])], name="o.json")

    (parcel,) = orders["W-88"]["shipments"]
    assert (parcel["carrier"], parcel["tracking_number"]) == (carrier, "AB1")
    assert (parcel["shipped_at"] or "")[5:10] == day
