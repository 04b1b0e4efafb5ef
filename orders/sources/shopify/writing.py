"""Changing an order in Shopify."""

from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from orders.addresses import Address
from orders.sources.base import ShopError
from orders.sources.shop_order import Returnable, ShopOrder
from orders.sources.shopify.client import ShopifyClient, order_id
from tools.registry import Json

_ADDRESS_FIELDS = {
    "first_name": "firstName",
    "last_name": "lastName",
    "company": "company",
    "street": "address1",
    "street_2": "address2",
    "town": "city",
    "region": "provinceCode",
    "postcode": "zip",
    "country": "countryCode",
}

_STATE = "query State($id: ID!) { order(id: $id) { cancelledAt note } }"
_ADDRESS = """
query Address($id: ID!) {
  order(id: $id) {
    shippingAddress {
      firstName lastName company address1 address2 city provinceCode zip phone
      countryCode: countryCodeV2
    }
  }
}"""
_JOB = "query Job($id: ID!) { job(id: $id) { done } }"
_RETURNABLE = """
query Returnable($id: ID!) {
  returnableFulfillments(orderId: $id, first: 10) {
    nodes {
      returnableFulfillmentLineItems(first: 50) {
        nodes { quantity fulfillmentLineItem { id lineItem { name } } }
      }
    }
  }
}"""
_RETURNS = """
query Returns($id: ID!) {
  order(id: $id) {
    returns(first: 50) { nodes { returnLineItems(first: 1) { nodes { returnReasonNote } } } }
  }
}"""
_CANCEL = """
mutation Cancel($id: ID!, $refund: Boolean!, $restock: Boolean!, $notify: Boolean!, $note: String) {
  result: orderCancel(
    orderId: $id, reason: CUSTOMER, restock: $restock, notifyCustomer: $notify, staffNote: $note,
    refundMethod: {originalPaymentMethodsRefund: $refund}
  ) {
    job { id }
    errors: orderCancelUserErrors { code message }
  }
}"""
_UPDATE = """
mutation Update($order: OrderInput!) {
  result: orderUpdate(input: $order) { errors: userErrors { message } }
}"""
_OPEN_RETURN = """
mutation OpenReturn($id: ID!, $lines: [ReturnLineItemInput!]!) {
  result: returnCreate(returnInput: {orderId: $id, returnLineItems: $lines}) {
    errors: userErrors { code message }
  }
}"""


class ShopifyOrder(ShopOrder):
    system = "Shopify"
    refunds = takes_returns = True

    def __init__(self, client: ShopifyClient, external_id: str) -> None:
        self._client, self._id = client, order_id(external_id)

    def is_cancelled(self) -> bool:
        return self._state["cancelledAt"] is not None

    def cancel(self, *, refund: bool, restock: bool, notify: bool, note: str) -> str:
        choices = {"refund": refund, "restock": restock, "notify": notify}
        job = self._mutate(_CANCEL, id=self._id, note=note, **choices)["job"]
        return job["id"] if job else ""

    def is_finished(self, job: str) -> bool:
        found = self._client.query(_JOB, id=job)["job"]
        return bool(found and found["done"])

    def address(self) -> Address:
        parts = {ours: self._address[theirs] or "" for ours, theirs in _ADDRESS_FIELDS.items()}
        return Address(**parts)

    def set_address(self, address: Address) -> None:
        whole = {theirs: getattr(address, ours) or None for ours, theirs in _ADDRESS_FIELDS.items()}
        whole["phone"] = self._address["phone"]  # the whole address is overwritten
        self._mutate(_UPDATE, order={"id": self._id, "shippingAddress": whole})

    def notes(self) -> str:
        return self._state["note"] or ""

    def add_note(self, text: str) -> None:
        """An order has one note, which may already hold its customer's."""
        self._mutate(_UPDATE, order={"id": self._id, "note": f"{self.notes()}\n\n{text}".strip()})

    def returnable(self) -> list[Returnable]:
        parcels = self._client.query(_RETURNABLE, id=self._id)["returnableFulfillments"]["nodes"]
        return [
            Returnable(item["id"], item["lineItem"]["name"], line["quantity"])
            for parcel in parcels
            for line in parcel["returnableFulfillmentLineItems"]["nodes"]
            if (item := line["fulfillmentLineItem"]) and line["quantity"]
        ]

    def return_notes(self) -> str:
        returns = self._read(_RETURNS)["returns"]["nodes"]
        lines = (line for each in returns for line in each["returnLineItems"]["nodes"])
        return "\n".join(line["returnReasonNote"] for line in lines)

    def open_return(self, quantities: dict[str, int], note: str) -> None:
        lines = [
            {"fulfillmentLineItemId": line_id, "quantity": quantity, "returnReasonNote": note}
            for line_id, quantity in quantities.items()
        ]
        self._mutate(_OPEN_RETURN, id=self._id, lines=lines)

    @cached_property
    def _state(self) -> Json:
        return self._read(_STATE)

    @cached_property
    def _address(self) -> Json:
        self._client.withheld.clear()
        address = self._read(_ADDRESS)["shippingAddress"]
        if self._client.withheld:  # we would overwrite what we cannot see
            raise ShopError(_("Shopify withholds part of the address from this app."))
        if not address:
            raise ShopError(_("This order has no delivery address."))
        return address

    def _read(self, document: str) -> Json:
        if not (order := self._client.query(document, id=self._id)["order"]):
            raise ShopError(_("The shop does not show us this order."))
        return order

    def _mutate(self, document: str, **variables: Any) -> Json:
        result = self._client.query(document, **variables)["result"]
        if errors := result["errors"]:
            text = " ".join(error["message"] for error in errors)[:500]
            is_its_fault = any(error.get("code") == "INTERNAL_ERROR" for error in errors)
            raise ShopError(_("Shopify says: %(text)s") % {"text": text}, unsure=is_its_fault)
        return result
