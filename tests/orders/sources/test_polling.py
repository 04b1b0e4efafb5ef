import re
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from orders import tasks
from orders.models import Connection, Order, Shop
from orders.sources import syncing
from voiceapp.doctor import shops


def statuses():
    return dict(Order.objects.values_list("core", "status"))


def findings():
    return [(finding.level, finding.text) for finding in shops.sources()]


def in_pages_of(size):
    return {"quirks": {"page_size": size}}


def test_the_first_load_reads_every_order_and_the_latest_first(fake_shop, connect):
    fake_shop.fill(30, days=90)
    connection, loaded = connect(fake_shop, **in_pages_of(4)), []

    syncing.sync(connection, on_page=lambda: loaded.append(set(statuses())))

    assert loaded[0] >= {"1027", "1028", "1029", "1030"}
    assert statuses() == {
        str(n): "shipped" if n < 1028 else "processing" for n in range(1001, 1031)
    }
    assert Connection.objects.get().state == "up_to_date"


def test_a_poll_that_finds_nothing_makes_two_requests(fake_shop, connect, sync):
    fake_shop.fill(30)
    connect(fake_shop, **in_pages_of(5))
    sync()
    fake_shop.requests.clear()

    assert sync().startswith("The shop: No change.")
    assert len(fake_shop.requests) == 2


@pytest.mark.parametrize("clock_ahead_s", [-3600, 3600])
def test_a_poll_finds_each_kind_of_change_whatever_the_shops_clock(
    fake_shop, connect, sync, clock_ahead_s
):
    fake_shop.clock_ahead_s = clock_ahead_s
    shipped, cancelled, deleted, _same = (fake_shop.add_order(days_ago=1) for _ in range(4))
    connect(fake_shop)
    sync()

    fake_shop.ship(shipped), fake_shop.cancel(cancelled), fake_shop.delete(deleted)
    fake_shop.add_order()
    sync()

    expected = ["shipped", "cancelled", "cancelled", "processing", "processing"]
    assert [status for _number, status in sorted(statuses().items())] == expected


@pytest.mark.parametrize("in_one_second", [False, True])
def test_orders_that_change_during_a_load_hide_no_other(fake_shop, connect, sync, in_one_second):
    now = fake_shop.now()
    fake_shop.now = lambda: now
    numbers = [
        fake_shop.add_order(days_ago=5 - (0 if in_one_second else n / 10)) for n in range(20)
    ]
    connection = connect(fake_shop, **in_pages_of(3))

    def cancel_one_that_was_read():
        if read := Order.objects.filter(status="processing").order_by("pk").first():
            fake_shop.cancel(read.core)

    syncing.sync(connection, on_page=cancel_one_that_was_read)

    assert sorted(statuses()) == list(map(str, numbers))


@pytest.mark.django_db(transaction=True)
def test_a_load_whose_worker_died_goes_on_from_its_last_page(
    fake_shop, connect, quick_leases, sync
):
    fake_shop.fill(40, days=400)
    connection = connect(fake_shop, **in_pages_of(5))
    for _ in range(6):
        syncing.sync(connection, for_s=0)
    connection.note(worked_at=timezone.now() - timedelta(minutes=1))
    assert (connection.state, left := 40 - Order.objects.count()) == ("loading", 14)
    fake_shop.requests.clear()

    assert f"Imported: {left} new" in sync()
    assert len(fake_shop.requests) <= 6


def test_a_shop_that_is_down_is_tried_ever_later_and_the_doctor_says_so(fake_shop, connect, sync):
    connection, waits = connect(fake_shop), []
    fake_shop.is_down = True
    for _ in range(3):
        connection.note(due_at=timezone.now())
        tasks.sync_shop(connection.pk)
        waits.append(round((Connection.objects.get().due_at - timezone.now()).total_seconds() / 15))

    assert waits == [1, 2, 4]
    ((level, text),) = findings()
    assert (level, "failing, and was never read. The shop is busy or down" in text) == (
        "fault",
        True,
    )
    with pytest.raises(CommandError, match="The shop: The shop is busy or down"):
        sync()

    fake_shop.is_down = False
    sync()
    assert findings()[0] == ("ok", "The connected shop “The shop” is up to date.")


def test_the_doctor_finds_a_connection_that_nothing_reads(woocommerce, connect):
    connect(woocommerce, due_at=timezone.now() - timedelta(hours=1))

    ((level, text),) = findings()

    assert (level, "is stale: it was never read" in text) == ("fault", True)


def test_an_order_that_cannot_be_read_is_named_and_holds_up_no_other(woocommerce, connect, sync):
    woocommerce.fill(3)
    woocommerce.order(1002)["total"] = "a lot"
    connect(woocommerce)

    assert "id 102 was left out: “a lot” is not a number" in sync()
    assert sorted(statuses()) == ["1001", "1003"]

    woocommerce.change(woocommerce.order(1002), total="5.00")
    assert "left out" not in sync()


def test_the_command_reads_only_the_shop_that_it_names(shopify, woocommerce, connect, sync):
    with pytest.raises(CommandError, match="No shop is connected"):
        sync()
    connect(shopify)
    connect(woocommerce, shop=Shop.objects.create(name="Other", slug="other"))

    sync("--shop", "other")

    assert (bool(woocommerce.requests), shopify.requests) == (True, [])


def test_a_connection_that_is_off_asks_nothing(woocommerce, connect, sync):
    tasks.sync_shop(connect(woocommerce, is_on=False).pk)

    assert ("switched off" in sync(), woocommerce.requests) == (True, [])


def test_only_a_whole_poll_vouches_for_a_connected_shops_orders(woocommerce, connect, sync):
    woocommerce.add_order(days_ago=100)
    connection = connect(woocommerce)
    sync()
    long_ago = timezone.now() - timedelta(days=3)
    Order.objects.update(as_of=long_ago)
    assert Order.objects.get().stale_since is None

    connection.note(synced_at=long_ago, fresh_at=timezone.now())

    assert Order.objects.get().stale_since == long_ago


def test_a_dropped_webhook_is_repaired_by_the_next_poll(public, fake_shop, connect, sync):
    connection = connect(fake_shop)
    sync()
    first, second = fake_shop.add_order(), fake_shop.add_order()
    fake_shop.ship(first)
    fake_shop.drops_webhooks = True
    fake_shop.ship(second)
    assert statuses() == {"1001": "shipped", "1002": "processing"}
    assert {status for _topic, status in fake_shop.deliveries} == {200}

    connection.note(due_at=timezone.now())
    tasks.sync_shop(connection.pk)

    assert statuses() == {"1001": "shipped", "1002": "shipped"}


def test_a_poll_settles_two_changes_of_the_same_second(woocommerce, connect, sync):
    order = woocommerce.order(woocommerce.add_order())
    order["status"] = "on-hold"
    connect(woocommerce)
    sync()

    order["status"] = "processing"
    sync()

    assert statuses() == {"1001": "processing"}


def test_a_poll_and_a_webhook_give_the_same_order(public, fake_shop, connect, sync, exported):
    connect(fake_shop)
    sync()
    fake_shop.ship(fake_shop.add_order(days_ago=1))
    pushed = exported()
    Order.objects.all().delete()

    sync("--all")

    assert exported() == pushed
    assert re.fullmatch("#?1001", *pushed)


def test_webhooks_that_the_shop_gave_up_on_are_put_back(public, fake_shop, connect, sync):
    connect(fake_shop)
    sync()
    subscribed = len(fake_shop.webhooks)
    getattr(fake_shop, "disable_webhooks", fake_shop.webhooks.clear)()
    fake_shop.add_order()

    sync()
    fake_shop.add_order()

    assert (sorted(statuses()), len(fake_shop.webhooks)) == (["1001", "1002"], subscribed)
