"""An order as GraphQL has it, and as webhooks send it."""

from decimal import Decimal

FIRST_ID = 5_000_000_000_000
_ADDRESS_KEYS = ("name", "address1", "address2", "city", "zip", "country", "phone")
_PROTECTED_KEYS = {
    "email": ["email"],
    "phone": ["phone"],
    "name": ["name"],
    "address": ["address1", "address2", "city", "zip"],
}


def gid(kind, number):
    return f"gid://shopify/{kind}/{number}"


def stamp(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def money(amount):
    each = {"amount": str(amount), "currencyCode": "GBP"}
    return {"shopMoney": each, "presentmentMoney": each}


def order(number, at, items, customer):
    legacy_id = FIRST_ID + number
    total = money(sum(quantity * Decimal(price) for _title, quantity, price in items))
    address = {
        "firstName": customer["first_name"],
        "lastName": customer["last_name"],
        "name": f"{customer['first_name']} {customer['last_name']}",
        "company": None,
        "address1": customer["street"],
        "address2": None,
        "city": customer["city"],
        "zip": customer["postcode"],
        "provinceCode": "ENG",
        "country": "United Kingdom",
        "countryCodeV2": "GB",
        "phone": customer["phone"],
    }
    return {
        "__typename": "Order",
        "_key": [at, gid("Order", legacy_id)],
        "id": gid("Order", legacy_id),
        "legacyResourceId": str(legacy_id),
        "name": f"#{number}",
        "test": False,
        "email": customer["email"],
        "phone": None,
        "note": None,
        "tags": [],
        "createdAt": at,
        "updatedAt": at,
        "cancelledAt": None,
        "displayFinancialStatus": "PAID",
        "displayFulfillmentStatus": "UNFULFILLED",
        "returnStatus": "NO_RETURN",
        "totalPriceSet": total,
        "currentTotalPriceSet": total,
        "shippingAddress": address,
        "billingAddress": dict(address),
        "lineItems": [_line(legacy_id * 1000 + place, *item) for place, item in enumerate(items)],
        "fulfillments": [],
        "refunds": [],
        "returns": [],
    }


def _line(line_id, title, quantity, price):
    return {
        "id": gid("LineItem", line_id),
        "name": title,
        "sku": None,
        "quantity": quantity,
        "currentQuantity": quantity,
        "requiresShipping": True,
        "isGiftCard": False,
        "originalUnitPriceSet": money(price),
    }


def fulfilment(order, at, carrier, status, places):
    lines = order["lineItems"] if places is None else [order["lineItems"][i] for i in places]
    count = len(order["fulfillments"]) + 1
    legacy_id = int(order["legacyResourceId"]) * 10 + count
    return {
        "id": gid("Fulfillment", legacy_id),
        "legacyResourceId": str(legacy_id),
        "name": f"{order['name']}.{count}",
        "order": order,
        "status": "SUCCESS",
        "displayStatus": status,
        "createdAt": at,
        "updatedAt": at,
        "estimatedDeliveryAt": None,
        "deliveredAt": at if status == "DELIVERED" else None,
        "totalQuantity": sum(line["currentQuantity"] for line in lines),
        "trackingInfo": [
            {
                "company": carrier,
                "number": f"TRK{order['name'][1:]}{count}",
                "url": f"https://carrier.example/{count}",
            }
        ],
        "fulfillmentLineItems": [
            {
                "id": line["id"].replace("LineItem", "FulfillmentLineItem"),
                "quantity": line["currentQuantity"],
                "lineItem": line,
            }
            for line in lines
        ],
    }


def refund(amount, at):
    payment = {"kind": "REFUND", "status": "SUCCESS", "processedAt": at, "amountSet": money(amount)}
    return {"createdAt": at, "transactions": [payment]}


def order_webhook(order):
    states = {"FULFILLED": "fulfilled", "PARTIALLY_FULFILLED": "partial"}
    return {
        "id": int(order["legacyResourceId"]),
        "admin_graphql_api_id": order["id"],
        "name": order["name"],
        "number": int(order["name"][1:]) - 1000,
        "order_number": int(order["name"][1:]),
        "test": order["test"],
        "email": order["email"],
        "phone": order["phone"],
        "created_at": order["createdAt"],
        "updated_at": order["updatedAt"],
        "cancelled_at": order["cancelledAt"],
        "financial_status": order["displayFinancialStatus"].lower(),
        "fulfillment_status": states.get(order["displayFulfillmentStatus"]),
        "total_price": order["totalPriceSet"]["shopMoney"]["amount"],
        "current_total_price": order["currentTotalPriceSet"]["shopMoney"]["amount"],
        "currency": "GBP",
        "shipping_address": {key: order["shippingAddress"].get(key) for key in _ADDRESS_KEYS},
        "billing_address": {key: order["billingAddress"].get(key) for key in _ADDRESS_KEYS},
        "line_items": [
            _line_webhook(line, line["quantity"]) | {"current_quantity": line["currentQuantity"]}
            for line in order["lineItems"]
        ],
        "fulfillments": list(map(fulfilment_webhook, order["fulfillments"])),
        "refunds": list(map(_refund_webhook, order["refunds"])),
    }


def _line_webhook(line, quantity):
    return {
        "name": line["name"],
        "sku": line["sku"],
        "quantity": quantity,
        "price": line["originalUnitPriceSet"]["shopMoney"]["amount"],
        "requires_shipping": line["requiresShipping"],
        "gift_card": line["isGiftCard"],
    }


def _refund_webhook(refund):
    payments = [
        {
            "kind": "refund",
            "status": payment["status"].lower(),
            "processed_at": payment["processedAt"],
            "amount": payment["amountSet"]["shopMoney"]["amount"],
            "currency": "GBP",
        }
        for payment in refund["transactions"]
    ]
    return {"created_at": refund["createdAt"], "transactions": payments}


def fulfilment_webhook(parcel):
    progress = parcel["displayStatus"].lower()
    return {
        "id": int(parcel["legacyResourceId"]),
        "order_id": int(parcel["order"]["legacyResourceId"]),
        "name": parcel["name"],
        "status": parcel["status"].lower(),
        "shipment_status": None if progress == "fulfilled" else progress,
        "created_at": parcel["createdAt"],
        "updated_at": parcel["updatedAt"],
        "tracking_company": parcel["trackingInfo"][0]["company"],
        "tracking_number": parcel["trackingInfo"][0]["number"],
        "tracking_url": parcel["trackingInfo"][0]["url"],
        "line_items": [
            _line_webhook(each["lineItem"], each["quantity"])
            for each in parcel["fulfillmentLineItems"]
        ],
    }


def event_webhook(parcel):
    return {
        "id": 1,
        "fulfillment_id": int(parcel["legacyResourceId"]),
        "order_id": int(parcel["order"]["legacyResourceId"]),
        "status": parcel["displayStatus"].lower(),
        "happened_at": parcel["updatedAt"],
        "created_at": parcel["updatedAt"],
        "updated_at": parcel["updatedAt"],
        "estimated_delivery_at": parcel["estimatedDeliveryAt"],
    }


def redacted(payload, withheld):
    """A webhook has null for whatever customer data is withheld."""
    keys = {key for kind in withheld for key in _PROTECTED_KEYS.get(kind, [])}
    for address in (payload.get("shipping_address", {}), payload.get("billing_address", {})):
        address.update(dict.fromkeys(keys & address.keys()))
    return payload | dict.fromkeys(keys & payload.keys() - {"name"})
