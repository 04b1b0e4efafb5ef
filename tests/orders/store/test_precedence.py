"""Which of two accounts of an order is believed, whether they come by file or from the shop."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from orders.models import Order
from orders.store.identity import Person, is_same
from orders.store.records import LineRecord, OrderRecord, ShipmentRecord
from orders.store.status_words import learn
from orders.store.writing import save_orders


def march(day, hour=10):
    return datetime(2026, 3, day, hour, tzinfo=UTC)


@pytest.fixture(params=["file", "json"])
def save(request, shop):
    source = shop.sources.create(kind=request.param)

    def run(status="", as_of=None, **values):
        record = OrderRecord("1", status, **values)
        (counted,) = save_orders(shop, [record], source=source, as_of=as_of)
        return counted, Order.objects.get().status

    return run


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("delivered", "shipped"), ("cancelled", "processing"), ("processing", "pending")],
)
def test_a_fresh_arrival_is_no_reason_to_go_back(save, ours, theirs):
    save(ours, as_of=march(5))

    assert save(theirs) == ("held", ours)


def test_an_update_time_after_all_that_we_knew_takes_an_order_back(save):
    save("shipped", as_of=march(5), shipments=(ShipmentRecord("DPD", shipped_at=march(4)),))

    assert save("processing", updated_at=march(6)) == ("updated", "processing")
    assert Order.objects.get().shipments.get().shipped_at is None


def test_a_day_with_no_time_proves_nothing_within_that_day(save):
    save("shipped", updated_at=march(5, 0))

    assert save("processing", updated_at=march(5, 9)) == ("held", "shipped")


def test_a_day_with_no_time_may_be_later_than_its_morning(save):
    save("processing", updated_at=march(5, 9))

    assert save("shipped", updated_at=march(5, 0)) == ("updated", "shipped")


def test_an_old_file_that_was_copied_today_does_not_keep_an_order_from_going_forward(save):
    save("processing")

    assert save("shipped", updated_at=march(5)) == ("updated", "shipped")


def test_an_update_time_in_the_future_keeps_nothing_out(save):
    save("processing", updated_at=march(5))
    Order.objects.update(updated_at=timezone.now() + timedelta(days=9000))

    assert save("shipped", updated_at=march(6)) == ("updated", "shipped")


def test_an_update_time_in_the_future_proves_nothing(save):
    save("shipped", updated_at=march(5))

    assert save("processing", updated_at=timezone.now() + timedelta(days=9))[0] == "held"


def test_a_parcel_that_has_not_arrived_after_all_loses_its_date(save):
    parcel = ShipmentRecord("DPD", "1", "delivered", delivered_at=march(4))
    save("shipped", updated_at=march(5), shipments=(parcel,))

    news = (ShipmentRecord("DPD", "1", "shipped"),)

    assert save("shipped", updated_at=march(6), shipments=news) == ("updated", "shipped")
    assert Order.objects.get().shipments.get().delivered_at is None


@pytest.mark.parametrize("status", ["", "processing"])
@pytest.mark.parametrize("date", ["shipped", "delivered"])
def test_a_parcels_dates_move_its_order(save, status, date):
    assert save(status, shipments=(ShipmentRecord(**{f"{date}_at": march(4)}),))[1] == date


def test_history_dates_a_parcels_news_by_the_parcel(save):
    save("processing", updated_at=march(1))
    for state, day in ("shipped", 3), ("delivered", 5):
        parcel = ShipmentRecord("DPD", "1", state, updated_at=march(day))
        save(shipments=(parcel,), parcels_only=True)

    assert [change.at for change in Order.objects.get().history.all()] == [*map(march, (1, 3, 5))]


def test_another_customers_order_of_the_same_number_changes_nothing(save):
    save("processing", name="Alice Un", lines=(LineRecord("Vase"),))

    counted = save("shipped", name="Bruno Deux", postcode="75011", lines=(LineRecord("Lampe"),))

    assert counted == ("other_customer", "processing")
    assert list(Order.objects.values_list("name", "postcode", "lines__title")) == [
        ("Alice Un", "", "Vase")
    ]


def test_the_shops_own_id_lets_an_order_change_hands(save):
    save("processing", email="ada@example.com", postcode="N1 9GU", external_id="7")

    assert save(email="bo@example.com", external_id="7")[0] == "updated"
    assert Order.objects.get().postcode == ""


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (Person(name="Hélène Lœb"), Person(name="LŒB Helene"), True),
        (Person(name="A. Byron"), Person(name="Ada Byron"), True),
        (Person("", "", "Paul Zed", "75011"), Person("", "", "Léa Zed", "75011"), False),
        (Person("a@example.com", name="Ada"), Person("a@example.com", name="Bo"), True),
        (Person(phone="06 39 98 12 01"), Person(phone="+33639981201"), True),
        (Person(phone="0639981201"), Person(phone="0639981202"), False),
        (Person("a@exmaple.com", "", "", "N1 9GU"), Person("a@example.com", "", "", "n19gu"), True),
        (Person("none@example.com", name="Ada"), Person("none@example.com", name="Bo"), False),
        (Person("a@example.com"), Person(name="Bo"), None),
    ],
)
def test_people_are_told_apart(one, other, expected):
    assert is_same(one, other) is is_same(other, one) is expected


@pytest.mark.parametrize("spellings", [("71", "0071"), ("0071", "71", "0071"), ("#071", "71")])
def test_a_number_is_one_order_with_or_without_its_zeros(shop, spellings):
    for number in spellings:
        save_orders(shop, [OrderRecord(number)])

    assert Order.objects.get().number == max(spellings, key=len)


def test_two_customers_may_have_numbers_that_differ_by_a_zero(shop):
    for number, name in ("71", "Ada"), ("071", "Bo"):
        assert save_orders(shop, [OrderRecord(number, name=name)]) == {"created": 1}


def test_a_words_new_meaning_reaches_every_spelling_but_leaves_a_delivered_parcel(shop):
    arrived = (ShipmentRecord(status="delivered"),)
    records = [OrderRecord("1", status_word="AU FOUR"), OrderRecord("2", status_word="Au-four")]
    save_orders(shop, [*records, OrderRecord("3", status_word="Au four", shipments=arrived)])
    learn(shop, {}, ["AU FOUR", "Au-four"])

    learn(shop, {"Au four": "processing"})

    statuses = Order.objects.order_by("number").values_list("status", flat=True)
    assert list(statuses) == ["processing", "processing", "delivered"]
    assert shop.status_words.get().status == "processing"
