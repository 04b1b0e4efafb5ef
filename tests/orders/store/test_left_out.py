"""News from a webhook or a poll that is not believed is shown to the owner."""

import pytest

from orders.models import Connection, Source
from voiceapp.doctor import shops


@pytest.fixture(params=[Source, Connection])
def source(request, shop):
    return request.param.objects.create(shop=shop, name="Till", kind="shopify")


def test_held_and_clashing_orders_are_shown_until_news_is_believed(source, add_order, admin_client):
    def shown():
        page = admin_client.get(f"/admin/orders/source/{source.pk}/change/", follow=True).text
        texts = (page, str(list(shops.sources())))
        return [("is newer: A-1." in text, "same number: A-2." in text) for text in texts]

    for number in "A-1", "A-2":
        add_order(number, status="delivered")
    add_order("A-1", source=source, status="shipped")
    add_order("A-2", source=source, name="Bo", email="bo@example.com", phone="")
    assert shown() == [(True, True)] * 2

    add_order("A-1", source=source, status="returned")
    assert shown() == [(False, True)] * 2
