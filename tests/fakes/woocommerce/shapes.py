"""An order and its parcels, as the REST API and the webhooks have them."""

from datetime import timedelta
from decimal import Decimal

NUMBER_AHEAD_OF_ID = 900  # as with a plugin for sequential numbers
SHOP_AHEAD_OF_GMT = timedelta(hours=2)


def dated(field, at):
    return {
        field: f"{at + SHOP_AHEAD_OF_GMT:%Y-%m-%dT%H:%M:%S}",
        f"{field}_gmt": f"{at:%Y-%m-%dT%H:%M:%S}",
    }


def order(number, at, items, customer):
    order_id = number - NUMBER_AHEAD_OF_ID
    address = {
        "first_name": customer["first_name"],
        "last_name": customer["last_name"],
        "company": "",
        "address_1": customer["street"],
        "address_2": "",
        "city": customer["city"],
        "state": "",
        "postcode": customer["postcode"],
        "country": "GB",
    }
    lines = [
        {
            "id": order_id * 1000 + place,
            "name": title,
            "product_id": place + 1,
            "quantity": quantity,
            "total": str(quantity * Decimal(price)),
            "sku": "",
            "price": float(price),
            "meta_data": [],
        }
        for place, (title, quantity, price) in enumerate(items)
    ]
    return {
        "id": order_id,
        "parent_id": 0,
        "number": str(number),
        "order_key": f"wc_order_{order_id}",
        "status": "processing",
        "currency": "GBP",
        **dated("date_created", at),
        **dated("date_modified", at),
        **dated("date_paid", at),
        "date_completed": None,
        "date_completed_gmt": None,
        "total": str(sum(Decimal(line["total"]) for line in lines)),
        "customer_id": 0,
        "customer_note": "",
        "billing": address | {"email": customer["email"], "phone": customer["phone"]},
        "shipping": address | {"phone": ""},
        "payment_method": "stripe",
        "meta_data": [],
        "line_items": lines,
        "refunds": [],
    }


def tracking(order, carrier, at):
    parcel = {
        "tracking_provider": carrier,
        "custom_tracking_provider": "",
        "custom_tracking_link": "https://carrier.example/1",
        "tracking_number": f"TRK{order['number']}1",
        "date_shipped": str(int(at.timestamp())),
        "tracking_id": f"{order['id']:032x}",
    }
    return {"id": 2, "key": "_wc_shipment_tracking_items", "value": [parcel]}


def fulfilment(order, count, carrier, at, places):
    lines = order["line_items"] if places is None else [order["line_items"][i] for i in places]
    meta = {
        "_items": [{"item_id": line["id"], "qty": line["quantity"]} for line in lines],
        "_tracking_number": f"TRK{order['number']}{count}",
        "_shipment_provider": carrier,
        "_date_fulfilled": f"{at:%Y-%m-%d %H:%M:%S}",
    }
    return {
        "id": order["id"] * 10 + count,
        "entity_type": "WC_Order",
        "entity_id": str(order["id"]),
        "status": "fulfilled",
        "is_fulfilled": True,
        "date_updated": f"{at:%Y-%m-%d %H:%M:%S}",
        "date_deleted": None,
        "meta_data": [{"id": 1, "key": key, "value": value} for key, value in meta.items()],
    }
