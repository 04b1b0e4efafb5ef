import hmac
import json
import random
from base64 import b64encode
from datetime import timedelta
from itertools import permutations

import pytest
from django.test import Client
from django.utils import timezone

from orders.models import Order, Shipment, Shop, Source
from tests.orders.shops import SHOPIFY_CSV, shopify_fulfilment, shopify_order, woocommerce_order

HEADERS = {
    "shopify": ("X-Shopify-Hmac-Sha256", "X-Shopify-Topic"),
    "woocommerce": ("X-WC-Webhook-Signature", "X-WC-Webhook-Topic"),
    "json": ("X-Voiceapp-Signature", "X-Unused"),
}
LATER = "2026-03-07T09:00:00+01:00"


@pytest.fixture
def post(shop):
    client = Client(enforce_csrf_checks=True)

    def send(kind, payload, topic="", secret="the secret", **more_headers):
        source, _ = shop.sources.get_or_create(kind=kind, defaults={"secret": "the secret"})
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        signature = b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()
        headers = dict(zip(HEADERS[kind], (signature, topic), strict=True)) | more_headers
        return client.post(f"/webhooks/{source.token}/", body, "application/json", headers=headers)

    return send


@pytest.mark.parametrize("kind", HEADERS)
def test_a_wrong_signature_changes_nothing_and_shows_as_a_fault(post, kind):
    assert post(kind, shopify_order(), secret="a guess").status_code == 401

    assert not Order.objects.exists()
    assert "Check the secret" in Source.objects.get().fault


def test_a_source_with_no_secret_takes_nothing(post, shop):
    shop.sources.create(kind="shopify")

    assert post("shopify", shopify_order(), secret="").status_code == 401


def test_shopifys_news_ends_the_same_in_any_order_and_with_repeats(post, exported):
    delivered = shopify_fulfilment(shipment_status="delivered", updated_at=LATER)
    news = [
        (shopify_order(financial_status="pending"), "orders/create"),
        (shopify_order(), "orders/paid"),
        (shopify_fulfilment(), "fulfillments/create"),
        (delivered, "fulfillments/update"),
    ]
    endings = []
    for order in permutations(news):
        Order.objects.all().delete()
        for payload, topic in (*order, order[0]):
            assert post("shopify", payload, topic).status_code == 200
        (ending,) = exported().values()
        endings.append((ending["status"], ending["shipments"]))

    assert endings == [endings[0]] * 24
    assert (endings[0][0], len(endings[0][1])) == ("delivered", 1)


def test_two_webhooks_of_the_same_second_leave_the_further_status(post):
    post("shopify", shopify_order())
    post("shopify", shopify_order(financial_status="pending"))

    assert Order.objects.get().status == "processing"


def test_a_parcel_with_some_of_the_items_ships_the_order_in_part(post):
    post("shopify", shopify_order())

    post("shopify", shopify_fulfilment(line_items=[{"name": "Cup", "quantity": 2}]))

    assert Order.objects.get().status == "partly_shipped"


def test_a_cancelled_parcel_unships_the_order(post):
    post("shopify", shopify_order())
    post("shopify", shopify_fulfilment())

    post("shopify", shopify_fulfilment(status="cancelled", updated_at=LATER))

    assert Order.objects.get().status == "processing"


def test_a_shops_files_and_webhooks_update_the_same_order(post, load, exported):
    load(SHOPIFY_CSV, "--exported-at", "2026-03-06T20:00")

    post("shopify", shopify_order(cancelled_at=LATER, updated_at=LATER))
    orders = load(SHOPIFY_CSV, "--exported-at", "2026-03-06T20:00")

    assert (len(orders), orders["#2001"]["status"]) == (6, "cancelled")


def test_other_topics_and_woocommerces_unsigned_ping_are_answered_and_dropped(post):
    assert post("shopify", {"id": 1, "status": "active"}, "products/update").status_code == 200
    assert post("woocommerce", b"webhook_id=12", secret="").status_code == 200

    assert not Order.objects.exists()
    assert not Source.objects.exclude(fresh_at=None).exists()


def test_an_order_deleted_before_it_is_sent_stays_cancelled(post):
    post("woocommerce", woocommerce_order(), "order.created")

    post("woocommerce", {"id": 88}, "order.deleted")
    post("woocommerce", woocommerce_order(), "order.updated")

    assert Order.objects.get().status == "cancelled"


@pytest.mark.parametrize("is_event", [False, True])
@pytest.mark.parametrize(
    ("word", "state"),
    [
        ("label_printed", "label_made"),
        ("label_purchased", "label_made"),
        ("confirmed", "label_made"),
        ("in_transit", "shipped"),
        ("delayed", "delayed"),
        ("ready_for_pickup", "ready_for_pickup"),
        ("failure", "failed"),
        ("delivered", "delivered"),
    ],
)
def test_each_of_a_carriers_words_is_a_parcels_state(post, word, state, is_event):
    post("shopify", shopify_order(fulfillments=[shopify_fulfilment()]))

    if is_event:
        event = {"id": 3, "order_id": 71, "fulfillment_id": 901, "happened_at": LATER}
        post("shopify", event | {"status": word}, "fulfillment_events/create")
    else:
        parcel = shopify_fulfilment(shipment_status=word, updated_at=LATER)
        post("shopify", parcel, "fulfillments/update")

    assert list(Shipment.objects.values_list("tracking_number", "status")) == [("15501", state)]


def test_a_carriers_event_that_is_late_or_for_no_order_changes_nothing(post):
    event = {"order_id": 71, "fulfillment_id": 901, "status": "in_transit"}
    event["happened_at"] = "2026-03-06T12:00:00Z"
    assert post("shopify", event, "fulfillment_events/create").json() == {}
    delivered = shopify_fulfilment(shipment_status="delivered", updated_at=LATER)
    post("shopify", shopify_order(fulfillments=[delivered]))

    post("shopify", event, "fulfillment_events/create")

    assert Shipment.objects.get().status == "delivered"


@pytest.mark.parametrize(
    ("values", "headers"), [({}, {"X-Shopify-Test": "true"}), ({"id": 820982911946154508}, {})]
)
def test_shopifys_test_notification_makes_no_order_and_keeps_the_demo(post, values, headers):
    Shop.objects.create(slug="demo", is_demo=True)

    assert post("shopify", shopify_order(**values), "orders/create", **headers).json() == {
        "test": 1
    }

    assert (Order.objects.count(), Shop.objects.filter(is_demo=True).count()) == (0, 1)


def test_an_order_whose_customer_is_withheld_is_a_warning_until_one_is_not(post):
    post("shopify", shopify_order(email=None, customer=None, shipping_address={"zip": None}))
    post("shopify", shopify_fulfilment())
    assert "Order #2001 has no postcode, phone or email" in Source.objects.get().fault
    assert "protected customer data" in Source.objects.get().fault

    post("shopify", shopify_order(updated_at=LATER))

    assert Source.objects.get().fault == ""


def test_woocommerces_news_of_one_order_says_nothing_of_another(post):
    post("woocommerce", woocommerce_order())
    Order.objects.update(as_of=(heard_at := timezone.now() - timedelta(days=3)))

    post("woocommerce", woocommerce_order(id=89, number="W-89"))

    assert [order.stale_since for order in Order.objects.order_by("number")] == [heard_at, None]


def test_a_new_status_word_is_listed_for_the_manager(post, shop):
    post("woocommerce", woocommerce_order(status="at-engraver"))

    assert (Order.objects.get().status, shop.status_words.get().word) == ("unknown", "at-engraver")


def test_no_value_of_the_wrong_kind_crashes_a_webhook(post):
    odd = [None, True, -1, 1e30, 10**40, "", "\0", "²", "é" * 3000, "[{", [], [None], {"nodes": 1}]
    pick = random.Random(5).choice
    for _ in range(200):
        order = shopify_order(fulfillments=[parcel := shopify_fulfilment()])
        part = pick([order, order, parcel, order["line_items"][0], order["shipping_address"]])
        part[pick(list(part))] = pick(odd)
        before = list(Order.objects.values())

        response = post("shopify", pick([order, order, parcel]))

        if refusal := response.json().get("error"):
            assert response.status_code == 400
            assert refusal.startswith(("Order 1: ", "Each order needs updated_at"))
            assert list(Order.objects.values()) == before
        else:
            assert (response.status_code, sum(response.json().values())) == (200, 1)


def test_any_system_can_post_our_own_json(post):
    order = {"number": "A-1", "status": "shipped", "updated_at": LATER, "lines": [{"title": "Hat"}]}

    assert post("json", [order]).json() == {"created": 1}
    assert post("json", order).json() == {"unchanged": 1}
    assert Source.objects.get().fresh_at


@pytest.mark.parametrize(
    ("payload", "status", "cause"),
    [
        (b"{", 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        (b'{"number": "\\ud800"}', 400, "not JSON"),
        (b"7", 400, "not a JSON object"),
        ({"status": "shipped"}, 400, "no order number"),
        ({"number": "1", "status": "shipped"}, 400, "needs updated_at"),
        ({"number": "1", "updated_at": "03/04/2026"}, 400, "two ways"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_with_its_cause(post, payload, status, cause):
    response = post("json", payload)

    assert (response.status_code, cause in response.json()["error"]) == (status, True)
    assert not Order.objects.exists()
