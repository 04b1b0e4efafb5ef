"""Which connector speaks to which shop."""

from orders.models import Connection, Shop, Source
from orders.sources.base import Connector
from orders.sources.shopify.connector import Shopify
from orders.sources.woocommerce.connector import WooCommerce

CONNECTORS: dict[str, type[Connector]] = {
    Source.Kind.SHOPIFY: Shopify,
    Source.Kind.WOOCOMMERCE: WooCommerce,
}


def connection_of(shop: Shop) -> Connection | None:
    """A shop has one at most. One that is off counts as none."""
    return Connection.objects.filter(shop=shop, is_on=True).first()


def connector_for(connection: Connection, within_s: float | None = None) -> Connector:
    return CONNECTORS[connection.kind](connection, within_s)
