from bs4 import BeautifulSoup

from orders.models import Connection, Order
from orders.store.records import OrderRecord
from orders.store.writing import save_orders


def test_a_webhooks_address_is_whole_and_can_be_copied(admin_client, shop, settings):
    settings.PUBLIC_URL = "https://voice.shop.example"
    source = shop.sources.create(name="Till", kind="json", secret="12345678")

    page = BeautifulSoup(admin_client.get(f"/admin/orders/source/{source.pk}/change/").text, "lxml")

    address = page.select_one(".copy:has(button) code").text
    assert address.startswith("https://voice.shop.example/webhooks/")
    assert str(source.token) in address


def test_deleting_an_order_counts_its_enquiries(admin_client, shop):
    save_orders(shop, [OrderRecord("1001", "shipped")])
    order = Order.objects.get()
    for call_id in "ab":
        order.enquiries.create(call_id=call_id)

    assert "Enquiries" in admin_client.get(f"/admin/orders/order/{order.pk}/delete/").text


def test_a_connected_shop_that_is_off_is_listed_so(admin_client, shop):
    Connection.objects.create(shop=shop, name="Shop", kind="shopify", is_on=False)

    page = BeautifulSoup(admin_client.get("/admin/orders/connection/").text, "lxml")

    assert page.select_one("#result_list .field-state").text.strip() == "Off"
