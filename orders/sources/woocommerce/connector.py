from collections.abc import Sequence

from django.utils.translation import gettext as _

from orders.models import Connection
from orders.sources.base import Access, Connector, Page, Position, ShopError
from orders.sources.woocommerce import orders, webhooks
from orders.sources.woocommerce.client import WooCommerceClient
from orders.sources.woocommerce.writing import WooCommerceOrder
from tools.registry import Json


class WooCommerce(Connector):
    client: WooCommerceClient
    order_class = WooCommerceOrder
    page_size = 100

    def __init__(self, connection: Connection, within_s: float | None = None) -> None:
        super().__init__(connection)
        self.client = WooCommerceClient(connection, within_s)

    def check(self) -> Access:
        latest, total = self.client.request("GET", "orders", per_page=1)
        if not isinstance(latest, list):
            raise ShopError(_("The reply is not what this kind of shop sends."))
        access = Access(total)
        try:  # an empty batch changes nothing, and is refused to a key that can only read
            self.client.request("POST", "orders/batch", {})
        except ShopError as error:
            if not error.permanent:
                raise
            access.warnings.append(
                _(
                    "This key can only read. With Read/Write, we can set up webhooks, and staff "
                    "can cancel an order or change its address from a case."
                )
            )
        return access

    def changes(self, position: Position, size: int) -> Page:
        return orders.changes(self.client, position, size)

    def by_ids(self, external_ids: Sequence[str]) -> list[Json]:
        return orders.by_ids(self.client, external_ids)

    def search(self, number: str) -> list[Json]:
        return orders.search(self.client, number)

    def order(self, external_id: str) -> WooCommerceOrder:
        return WooCommerceOrder(self.client, external_id)

    def subscribe(self, address: str) -> None:
        webhooks.subscribe(self.client, address)

    def unsubscribe(self, address: str) -> None:
        webhooks.unsubscribe(self.client, address)
