"""What Shopify's webhooks say."""

from collections.abc import Mapping
from typing import Any

from orders.models import Shop
from orders.sources.payloads import BadPayload, records_in
from orders.store.records import OrderRecord

_SAMPLE_ORDER_ID = "820982911946154508"


def is_test(headers: Mapping[str, str], payload: Any) -> bool:
    """“Send test notification” posts a made-up order, signed like a real one."""
    keys = ("id", "order_id", "admin_graphql_api_id") if isinstance(payload, dict) else ()
    is_sample = any(str(payload.get(key)).endswith(_SAMPLE_ORDER_ID) for key in keys)
    return is_sample or headers.get("X-Shopify-Test") == "true"


def carriers_event(event: Any, shop: Shop) -> list[OrderRecord]:
    """It names its order only by id, so it says nothing of an order that we do not have yet."""
    if not (isinstance(event, dict) and event.get("order_id") and event.get("fulfillment_id")):
        raise BadPayload("A fulfilment's event needs order_id and fulfillment_id.")
    if not (order := shop.orders.filter(external_id=event["order_id"]).first()):
        return []
    at = event.get("happened_at") or event.get("created_at")
    fulfilment = {
        "id": event["fulfillment_id"],
        "order_id": event["order_id"],
        "name": f"{order.number}.1",
        "tracking_company": None,
        "shipment_status": event.get("status"),
        "updated_at": at,
        "estimated_delivery_at": event.get("estimated_delivery_at"),
        "delivered_at": at if event.get("status") == "delivered" else None,
    }
    return records_in(fulfilment, shop)
