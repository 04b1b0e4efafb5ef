import pytest

from orders.models import Connection, Shop
from tests.fakes.shopify import FakeShopify
from tests.fakes.woocommerce import FakeWooCommerce


@pytest.fixture
def shopify(settings):
    with FakeShopify() as fake:
        settings.ALLOWED_PRIVATE_HOSTS = [*settings.ALLOWED_PRIVATE_HOSTS, fake.host]
        fake.restore_rate = 100_000
        yield fake


@pytest.fixture
def woocommerce(settings):
    with FakeWooCommerce() as fake:
        settings.ALLOWED_PRIVATE_HOSTS = [*settings.ALLOWED_PRIVATE_HOSTS, fake.host]
        yield fake


@pytest.fixture(params=["shopify", "woocommerce"])
def fake_shop(request):
    """Each kind in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def connect(db):
    """`connect(fake)` connects the default shop to a fake, and reads nothing yet."""

    def save(fake, **values):
        client_id, secret = list(fake.credentials.values())[:2]
        usual = {"client_id": client_id, "client_secret": secret, "secret": secret}
        return Connection.objects.create(
            name="The shop",
            kind=fake.kind,
            url=fake.url,
            **{"shop": Shop.default()} | usual | values,
        )

    return save
