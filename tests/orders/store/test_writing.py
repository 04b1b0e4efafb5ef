from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from orders.access.lookup import orders_of_call
from orders.models import Case, Customer, EarlyUpdate, Enquiry, Miss, Order, Shop
from orders.privacy import customers
from orders.signals import demo_retired
from orders.store.records import OrderRecord
from orders.store.writing import BATCH, save_orders
from tools.masking import mask

MONDAY, TUESDAY = datetime(2026, 3, 2, tzinfo=UTC), datetime(2026, 3, 3, tzinfo=UTC)


def test_an_order_is_keyed_by_shop_and_number(shop):
    other = Shop.objects.create(name="Outlet", slug="outlet")

    save_orders(shop, [OrderRecord("#727"), OrderRecord("727"), OrderRecord("7-27")])
    save_orders(other, [OrderRecord("727")])

    assert (shop.orders.count(), other.orders.count()) == (2, 1)


def test_each_change_of_status_is_recorded_once(add_order):
    for status in ("processing", "processing", "shipped"):
        order = add_order(status=status)

    assert [change.status for change in order.history.all()] == ["processing", "shipped"]


def test_older_data_only_fills_blanks(add_order):
    add_order(status="shipped", postcode="", updated_at=TUESDAY)

    order = add_order(status="processing", postcode="N1 9GU", name="Old", updated_at=MONDAY)

    assert (order.status, order.name, order.postcode) == ("shipped", "Ada Byron", "N1 9GU")


def test_one_persons_details_never_pass_to_anothers_order(add_order):
    add_order()

    order = add_order(email="bo@example.com", postcode="", phone="")

    assert (order.postcode, order.phone) == ("", "")


def test_an_interrupted_import_is_safe_to_repeat(shop):
    records = [OrderRecord(str(n), "shipped") for n in range(BATCH + 10)]

    def interrupted():
        yield from records[: BATCH + 5]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save_orders(shop, interrupted())

    assert save_orders(shop, records) == {"unchanged": BATCH, "created": 10}


def test_the_first_real_order_retires_the_demo(add_order):
    heard = []
    demo_retired.connect(listener := lambda **_: heard.append(True))
    demo = Shop.objects.create(name="Demo", slug="demo", is_demo=True)
    add_order("CMD-1001", shop=demo, email="demo@example.com")

    add_order("#1")

    demo_retired.disconnect(listener)
    assert heard == [True]
    assert [order.number for order in Order.objects.all()] == ["#1"]
    assert [customer.email for customer in Customer.objects.all()] == ["ada@example.com"]


def erase_everyone():
    models = (Customer, Order, Case, EarlyUpdate)
    customers.erase(*(model.objects.all() for model in models))


def test_an_erased_customer_is_not_brought_back_by_an_import(shop, add_order):
    add_order()

    erase_everyone()

    again = [OrderRecord("cmd-1042", name="Ada"), OrderRecord("9", email="ada@example.com")]
    assert save_orders(shop, again) == {"erased": 2}
    assert not Customer.objects.exists()


def test_an_erased_customer_can_order_again(add_order):
    add_order()
    erase_everyone()

    assert add_order("CMD-2000", placed_at=timezone.now()).email == "ada@example.com"


def test_a_calls_orders_are_known_until_they_expire(add_order, stranger, settings):
    order = add_order()
    stranger.check("1042", postcode="N1 9GU", phone_digits="0123")
    assert list(orders_of_call("strangers-call")) == [order]

    long_ago = timezone.now() - timedelta(days=settings.RETENTION_DAYS + 1)
    Enquiry.objects.update(at=long_ago)
    Miss.objects.update(at=long_ago)
    customers.drop_expired()

    assert not Enquiry.objects.exists()
    assert not Miss.objects.exists()


def test_an_order_number_that_looks_like_a_card_is_not_masked(add_order):
    assert "4111" not in mask("order 4111111111111111", "en")
    add_order("4111111111111111")

    assert "4111111111111111" in mask("order 4111111111111111", "en")
