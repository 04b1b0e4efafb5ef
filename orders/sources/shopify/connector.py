from collections.abc import Sequence

from django.utils.translation import gettext as _

from orders.models import Connection
from orders.sources.base import Access, Connector, Page, Position, ShopError
from orders.sources.shopify import orders, webhooks
from orders.sources.shopify.client import ShopifyClient
from orders.sources.shopify.writing import ShopifyOrder
from tools.registry import Json

_VISIBLE_DAYS = 60  # without read_all_orders
_SCOPES = "query Scopes { currentAppInstallation { accessScopes { handle } } }"
# Only asking for a customer's fields shows whether they are withheld.
_SAMPLE = """
query Sample {
  ordersCount(limit: null) { count }
  orders(first: 10, reverse: true) { nodes { email phone shippingAddress { name zip } } }
}"""


class Shopify(Connector):
    client: ShopifyClient
    order_class = ShopifyOrder
    page_size = 50

    def __init__(self, connection: Connection, within_s: float | None = None) -> None:
        super().__init__(connection)
        self.client = ShopifyClient(connection, within_s)

    def check(self) -> Access:
        self.client.renew_token()
        scopes = self.scopes()
        if "read_orders" not in scopes:
            message = _("The app lacks the scope read_orders. Add it, and approve it in the shop.")
            raise ShopError(message, permanent=True)
        count = self.client.query(_SAMPLE)["ordersCount"]["count"]
        visible_days = None if "read_all_orders" in scopes else _VISIBLE_DAYS
        access = Access(count, visible_days, sorted(self.client.withheld))
        if self.client.withheld:
            access.warnings.append(self._withheld_warning())
        losses = {
            "read_all_orders": _("only the last 60 days of orders can be read"),
            "read_fulfillments": _("news of a parcel waits for a poll"),
            "write_orders": _("staff cannot cancel an order or change its address from a case"),
            "write_returns": _("staff cannot open a return from a case"),
        }
        access.warnings += [
            _("Without the scope %(scope)s, %(loss)s.") % {"scope": scope, "loss": loss}
            for scope, loss in losses.items()
            if scope not in scopes
        ]
        return access

    def scopes(self) -> set[str]:
        """Those granted. Leave to write includes leave to read."""
        granted = self.client.query(_SCOPES)["currentAppInstallation"]["accessScopes"]
        handles = {scope["handle"] for scope in granted}
        return handles | {handle.replace("write_", "read_") for handle in handles}

    def changes(self, position: Position, size: int) -> Page:
        return orders.changes(self.client, position, size)

    def by_ids(self, external_ids: Sequence[str]) -> list[Json]:
        return orders.by_ids(self.client, external_ids)

    def search(self, number: str) -> list[Json]:
        return orders.search(self.client, number)

    def order(self, external_id: str) -> ShopifyOrder:
        return ShopifyOrder(self.client, external_id)

    def subscribe(self, address: str) -> None:
        webhooks.subscribe(self.client, address)

    def unsubscribe(self, address: str) -> None:
        webhooks.unsubscribe(self.client, address)

    def _withheld_warning(self) -> str:
        labels = {"name": _("name"), "email": _("email address"), "phone": _("phone")}
        fields = sorted({labels.get(field, _("address")) for field in self.client.withheld})
        return _(
            "Shopify withholds this customer data: %(fields)s. Callers need it to prove an order. "
            "In the app's settings, under Access requests, switch it on."
        ) % {"fields": ", ".join(fields)}
