"""Whose rules apply, and what an order's source lets us say."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orders.models import Shop


def test_delivery_options_are_told_by_shop_until_an_order_is_discussed(shop, add_order, ada):
    outlet = Shop.objects.create(name="Outlet", slug="outlet")
    for each, name in (shop, "Post"), (outlet, "Bike"):
        each.delivery_options.create(name=name, min_days=0, max_days=0, weekdays="")
    add_order(shop=outlet)
    assert ada.run("delivery_schedule")["summary"].endswith("At Outlet: Bike arrives the same day.")

    ada.check("1042")

    assert ada.run("delivery_schedule")["summary"] == "Bike arrives the same day."


def test_a_total_only_proves_an_order_that_has_no_better_proof(shop, add_order, stranger):
    source = shop.sources.create(total_is_proof=True)
    add_order("1001", source=source)
    add_order("1002", source=source, email="", phone="", postcode="")

    assert "error" in stranger.check("1001", total="71.51")
    assert stranger.check("1002", total="71.51")["status"] == "processing"


@pytest.mark.parametrize(
    ("word", "days", "told"),
    [
        ("Paid", 365, "has been paid for, but I can't tell if it was shipped."),
        ("Paid", 2, "is being prepared."),
        ("Processing", 365, "is being prepared."),
    ],
)
def test_an_old_order_that_is_only_known_as_paid_is_not_said_to_be_in_preparation(
    load, ada, word, days, told
):
    placed_on = timezone.localdate() - timedelta(days)
    load(f"Order,Status,Date,Email\n1,{word},{placed_on},ada@example.com")

    assert ada.check("1")["summary"].startswith(f"Order 1 {told}")
