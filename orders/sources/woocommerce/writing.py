"""Changing an order in WooCommerce, which has no returns, and refunds nothing on cancelling."""

import html
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from orders.addresses import Address
from orders.sources.base import ShopError
from orders.sources.shop_order import ShopOrder
from orders.sources.woocommerce.client import WooCommerceClient
from tools.registry import Json

_ADDRESS_FIELDS = {
    "first_name": "first_name",
    "last_name": "last_name",
    "company": "company",
    "street": "address_1",
    "street_2": "address_2",
    "town": "city",
    "region": "state",
    "postcode": "postcode",
    "country": "country",
}


class WooCommerceOrder(ShopOrder):
    system = "WooCommerce"

    def __init__(self, client: WooCommerceClient, external_id: str) -> None:
        self._client, self._route = client, f"orders/{external_id}"

    def is_cancelled(self) -> bool:
        return self._order["status"] == "cancelled"

    def cancel(self, *, refund: bool, restock: bool, notify: bool, note: str) -> str:
        """The shop's own settings decide on stock and emails."""
        self._request("PUT", body={"status": "cancelled"})
        return ""

    def address(self) -> Address:
        stored = self._order["shipping"]
        return Address(**{ours: stored[theirs] or "" for ours, theirs in _ADDRESS_FIELDS.items()})

    def set_address(self, address: Address) -> None:
        parts = {theirs: getattr(address, ours) for ours, theirs in _ADDRESS_FIELDS.items()}
        self._request("PUT", body={"shipping": parts})

    def notes(self) -> str:
        return "\n".join(each["note"] for each in self._request("GET", "/notes"))

    def add_note(self, text: str) -> None:
        """A note is HTML."""
        note = {"note": html.escape(text, quote=False), "customer_note": False}
        self._request("POST", "/notes", note)

    @cached_property
    def _order(self) -> Json:
        return self._request("GET")

    def _request(self, method: str, part: str = "", body: Json | None = None) -> Any:
        if (found := self._client.request(method, self._route + part, body).body) is None:
            raise ShopError(_("The shop does not show us this order."))
        return found
