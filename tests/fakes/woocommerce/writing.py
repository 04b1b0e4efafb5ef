"""The endpoints that change an order. As WooCommerce does, they change even a completed one."""

import re

from tests.fakes.shop import Response
from tests.fakes.woocommerce import reading
from tests.fakes.woocommerce.routes import RestError, invalid, route

STATUSES = ("pending", "processing", "on-hold", "completed", "cancelled", "refunded", "failed")


def _changeable(shop, order_id):
    order = reading.order(shop, {}, order_id)
    if shop.refusal:
        raise RestError(403, "woocommerce_rest_cannot_edit", shop.refusal)
    return order


@route("PUT", r"orders/(\d+)")
def update(shop, arguments, order_id):
    order, fields = _changeable(shop, order_id), {}
    if "status" in arguments:
        if arguments["status"] not in STATUSES:
            raise invalid("status")
        fields["status"] = arguments["status"]
    if "shipping" in arguments:
        parts = arguments["shipping"]
        if parts.keys() - order["shipping"].keys() or {*map(type, parts.values())} != {str}:
            raise invalid("shipping")
        fields["shipping"] = order["shipping"] | parts
    shop.changes.append(("update", fields))
    shop.change(order, **fields)
    return order


@route("GET", r"orders/(\d+)/notes")
def notes(shop, arguments, order_id):
    return shop.notes.get(reading.order(shop, {}, order_id)["id"], [])


@route("POST", r"orders/(\d+)/notes")
def add_note(shop, arguments, order_id):
    order = _changeable(shop, order_id)
    if not isinstance(arguments.get("note"), str):
        raise RestError(400, "rest_missing_callback_param", "Missing parameter(s): note")
    note = {
        "id": len(shop.changes) + 1,
        "author": "WooCommerce",
        "note": re.sub(r"<[^>]*>", "", arguments["note"]),  # it drops what it takes for bad HTML
        "customer_note": bool(arguments.get("customer_note")),
    }
    shop.changes.append(("note", note))
    shop.notes.setdefault(order["id"], []).insert(0, note)
    return Response(201, note)
