"""Reading Shopify's orders. Each is put in its webhook's shape, so that both are read alike."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from orders.sources.base import Page, Position
from orders.sources.shopify.client import ShopifyClient, order_id
from tools.registry import Json

_LINES = """
fragment Lines on LineItemConnection {
  pageInfo { hasNextPage endCursor }
  nodes {
    name sku quantity currentQuantity requiresShipping isGiftCard
    originalUnitPriceSet { shopMoney { amount } }
  }
}"""
_ORDER = """
fragment Whole on Order {
  id legacyResourceId name email phone createdAt updatedAt cancelledAt
  displayFinancialStatus displayFulfillmentStatus
  totalPriceSet { shopMoney { amount currencyCode } }
  currentTotalPriceSet { shopMoney { amount } }
  shippingAddress { name address1 address2 city zip country phone }
  billingAddress { name zip phone }
  lineItems(first: 30) { ...Lines }
  fulfillments(first: 50) {
    legacyResourceId status displayStatus createdAt updatedAt estimatedDeliveryAt deliveredAt
    trackingInfo(first: 1) { company number url }
    fulfillmentLineItems(first: 30) {
      pageInfo { hasNextPage }
      nodes { quantity lineItem { name requiresShipping isGiftCard } }
    }
  }
  refunds(first: 50) {
    createdAt
    transactions(first: 5) {
      nodes { kind status processedAt amountSet { shopMoney { amount currencyCode } } }
    }
  }
}"""
_SEARCH = """
query Orders($size: Int!, $filter: String!, $after: String) {
  orders(first: $size, query: $filter, after: $after, sortKey: UPDATED_AT) {
    pageInfo { hasNextPage endCursor }
    nodes { ...Whole }
  }
}"""
_BY_IDS = "query OrdersById($ids: [ID!]!) { nodes(ids: $ids) { ...Whole } }"
_MORE_LINES = """
query MoreLines($id: ID!, $after: String!) {
  order(id: $id) { lineItems(first: 250, after: $after) { ...Lines } }
}"""

# A webhook has a fulfilment status only once something has left, or was put back.
_FULFILMENT = {
    "FULFILLED": "fulfilled",
    "PARTIALLY_FULFILLED": "partial",
    "RESTOCKED": "restocked",
    "ON_HOLD": "on_hold",
}


def changes(client: ShopifyClient, position: Position, size: int) -> Page:
    """Shopify stops paging at 25,000, so each page starts a new search where it can."""
    client.rest()
    since = position.since.astimezone(UTC).replace(microsecond=0)
    found = _search(client, f"updated_at:>='{since:%Y-%m-%dT%H:%M:%SZ}'", size, position.mark)
    nodes, more = found["nodes"], found["pageInfo"]
    following = None
    if more["hasNextPage"]:
        last = datetime.fromisoformat(nodes[-1]["updatedAt"])
        following = Position(last) if last > since else Position(since, more["endCursor"])
    return Page([_as_webhook(client, node) for node in nodes], following)


def by_ids(client: ShopifyClient, external_ids: Sequence[str]) -> list[Json]:
    nodes = client.query(_BY_IDS + _ORDER + _LINES, ids=list(map(order_id, external_ids)))["nodes"]
    return [_as_webhook(client, node) for node in nodes if node]


def search(client: ShopifyClient, number: str) -> list[Json]:
    quoted = re.sub(r'["\\]', r"\\\g<0>", number)
    return [_as_webhook(client, node) for node in _search(client, f'name:"{quoted}"', 5)["nodes"]]


def _search(client: ShopifyClient, terms: str, size: int, after: str = "") -> Json:
    document = _SEARCH + _ORDER + _LINES
    return client.query(document, size=size, filter=terms, after=after or None)["orders"]


def _as_webhook(client: ShopifyClient, order: Json) -> Json:
    total = order["totalPriceSet"]["shopMoney"]
    return {
        "id": order["legacyResourceId"],
        "admin_graphql_api_id": order["id"],
        "name": order["name"],
        "email": order["email"],
        "phone": order["phone"],
        "created_at": order["createdAt"],
        "updated_at": order["updatedAt"],
        "cancelled_at": order["cancelledAt"],
        "financial_status": (order["displayFinancialStatus"] or "").lower(),
        "fulfillment_status": _FULFILMENT.get(order["displayFulfillmentStatus"]),
        "total_price": total["amount"],
        "current_total_price": order["currentTotalPriceSet"]["shopMoney"]["amount"],
        "currency": total["currencyCode"],
        "shipping_address": order["shippingAddress"],
        "billing_address": order["billingAddress"],
        "line_items": [
            _item(line, line["quantity"])
            | {
                "sku": line["sku"],
                "current_quantity": line["currentQuantity"],
                "price": line["originalUnitPriceSet"]["shopMoney"]["amount"],
            }
            for line in _all_lines(client, order)
        ],
        "fulfillments": list(map(_fulfilment, order["fulfillments"])),
        "refunds": list(map(_refund, order["refunds"])),
    }


def _all_lines(client: ShopifyClient, order: Json) -> list[Json]:
    page = order["lineItems"]
    lines = page["nodes"]
    while page["pageInfo"]["hasNextPage"]:
        more = client.query(
            _MORE_LINES + _LINES, id=order["id"], after=page["pageInfo"]["endCursor"]
        )
        page = more["order"]["lineItems"]
        lines += page["nodes"]
    return lines


def _item(line: Json, quantity: int) -> Json:
    return {
        "name": line["name"],
        "quantity": quantity,
        "requires_shipping": line["requiresShipping"],
        "gift_card": line["isGiftCard"],
    }


def _fulfilment(parcel: Json) -> Json:
    tracking: Json = next(iter(parcel["trackingInfo"]), {})
    contents = parcel["fulfillmentLineItems"]
    # Part of a parcel's contents would make it seem that the rest has not left.
    lines = [] if contents["pageInfo"]["hasNextPage"] else contents["nodes"]
    return {
        "id": parcel["legacyResourceId"],
        "status": parcel["status"].lower(),
        "shipment_status": (parcel["displayStatus"] or "").lower(),
        "created_at": parcel["createdAt"],
        "updated_at": parcel["updatedAt"],
        "estimated_delivery_at": parcel["estimatedDeliveryAt"],
        "delivered_at": parcel["deliveredAt"],
        "tracking_company": tracking.get("company"),
        "tracking_number": tracking.get("number"),
        "tracking_url": tracking.get("url"),
        "line_items": [_item(line["lineItem"], line["quantity"]) for line in lines],
    }


def _refund(refund: Json) -> Json:
    payments = [
        {
            "kind": payment["kind"].lower(),
            "status": payment["status"].lower(),
            "processed_at": payment["processedAt"],
            "amount": payment["amountSet"]["shopMoney"]["amount"],
            "currency": payment["amountSet"]["shopMoney"]["currencyCode"],
        }
        for payment in refund["transactions"]["nodes"]
    ]
    return {"created_at": refund["createdAt"], "transactions": payments}
