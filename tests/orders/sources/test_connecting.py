import re

import pytest
from django.contrib.auth.models import Permission
from django.db import connection as database

from orders.models import Connection, Order, Shop
from tests.fakes.shopify.server import LASTING_TOKEN

ADD = "/admin/orders/connection/add/?kind="


def typed(fake, **values):
    client_id, secret = list(fake.credentials.values())[:2]
    given = {"url": fake.url, "client_id": client_id, "client_secret": secret}
    return given | {"shop": Shop.default().pk} | values


@pytest.fixture
def submit(admin_client):
    def post(fake, button="test", **values):
        page = admin_client.post(ADD + fake.kind, typed(fake, **values) | {button: ""})
        return page.content.decode()

    return post


def test_the_test_button_counts_the_orders_and_stores_nothing(fake_shop, submit):
    fake_shop.fill(3)

    assert "The connection works. The shop shows 3 orders." in submit(fake_shop)
    assert (Connection.objects.count(), fake_shop.webhooks) == (0, [])


@pytest.mark.parametrize(
    ("shop", "said"),
    [
        ({"scopes": ["read_products"]}, "The app lacks the scope read_orders."),
        ({"scopes": ["read_orders"]}, "Without the scope write_orders, staff cannot cancel"),
        ({"withheld": ["orders"]}, "Shopify withholds orders from this app."),
        ({"withheld": ["phone", "email"]}, "withholds this customer data: email address, phone."),
    ],
)
def test_the_test_button_names_what_shopify_does_not_allow(shopify, submit, shop, said):
    shopify.add_order()
    vars(shopify).update(shop)

    assert said in submit(shopify)


@pytest.mark.parametrize(
    ("kind", "values", "said"),
    [
        ("shopify", {"client_secret": "wrong"}, "Shopify refused the client ID and secret."),
        ("shopify", {"client_id": ""}, "Give the client ID and secret, or an access token."),
        ("shopify", {"access_token": "wrong"}, "Shopify refused the access token."),
        ("shopify", {"client_id": "clé"}, "A key has no spaces or accents."),
        ("woocommerce", {"client_id": "ck_wrong"}, "does not know this consumer key"),
        ("woocommerce", {"client_secret": "cs_wrong"}, "Consumer secret is invalid."),
        ("woocommerce", {"url": "ftp://127.0.0.1"}, "This is not a web address."),
        ("woocommerce", {"url": "http://[1"}, "This is not a web address."),
    ],
)
def test_what_does_not_work_is_explained_and_not_stored(request, submit, kind, values, said):
    assert said in submit(request.getfixturevalue(kind), "save", **values)
    assert not Connection.objects.exists()


def test_the_other_kind_of_shop_is_not_taken_for_it(shopify, woocommerce, submit):
    assert "No Shopify shop answers at this address." in submit(shopify, url=woocommerce.url)
    assert "API does not answer at this address" in submit(woocommerce, url=shopify.url)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_private_address_must_be_listed(woocommerce, submit, settings, scheme):
    settings.ALLOWED_PRIVATE_HOSTS = []

    page = submit(woocommerce, url=f"{scheme}://{woocommerce.host}")

    assert ("VOICEAPP_ALLOWED_PRIVATE_HOSTS" in page, woocommerce.requests) == (True, [])


def test_credentials_outlive_an_error_unseen_and_are_stored_encrypted(fake_shop, submit):
    secrets = list(fake_shop.credentials.values())[:2]
    page = submit(fake_shop, "save", url="not an address")
    kept = dict(re.findall(r'name="(\w+_kept)" value="([^"]+)"', page))

    submit(fake_shop, "save", client_id="", client_secret="", **kept)

    row = Connection.objects.get()
    assert [row.client_id, row.client_secret] == secrets
    with database.cursor() as cursor:
        cursor.execute("SELECT * FROM orders_connection, orders_source")
        seen = page + str(cursor.fetchall())
    assert not [each for each in (*secrets, row.secret, row.access_token) if each and each in seen]


def test_a_client_id_replaces_a_token_that_was_tried_before(shopify, submit):
    page = submit(shopify, client_id="", access_token="wrong")
    kept = dict(re.findall(r'name="(\w+_kept)" value="([^"]+)"', page))

    assert "The connection works." in submit(shopify, **kept)


def test_a_second_connection_gets_a_shop_of_its_own(shopify, woocommerce, submit):
    submit(shopify, "save")
    assert "This shop is already connected." in submit(shopify, "save", shop="")
    assert "Select a valid choice." in submit(woocommerce, "save")

    submit(woocommerce, "save", shop="", url=f"{woocommerce.url}/wp-admin/admin.php")

    assert len({row.shop for row in Connection.objects.all()}) == 2


def test_new_credentials_replace_only_those_typed(shopify, connect, admin_client):
    before = connect(shopify)
    address = f"/admin/orders/connection/{before.pk}/change/?credentials"

    admin_client.post(address, {"access_token": "wrong"})
    assert Connection.objects.get().client_id == before.client_id
    admin_client.post(address, {"access_token": LASTING_TOKEN, "url": "https://127.0.0.1"})

    row = Connection.objects.get()
    assert (row.url, row.client_id, row.access_token) == (shopify.url, "", LASTING_TOKEN)
    assert row.secret == before.secret


def test_disconnecting_removes_the_webhooks_and_keeps_the_orders(
    public, fake_shop, connect, sync, admin_client
):
    fake_shop.add_order()
    connection = connect(fake_shop)
    sync()

    admin_client.post(f"/admin/orders/connection/{connection.pk}/delete/", {"post": "yes"})

    assert (Connection.objects.count(), fake_shop.webhooks, Order.objects.count()) == (0, [], 1)


def test_one_who_may_only_view_changes_nothing(woocommerce, connect, client, django_user_model):
    user = django_user_model.objects.create(username="viewer", is_staff=True)
    user.user_permissions.add(Permission.objects.get(codename="view_connection"))
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    page = f"/admin/orders/connection/{connect(woocommerce).pk}/change/"

    answers = [client.get(page), client.post(page, {"switch": "off"})]
    answers += [client.get(f"{page}?credentials"), client.get(f"{ADD}shopify")]

    assert [answer.status_code for answer in answers] == [200, 403, 403, 403]
