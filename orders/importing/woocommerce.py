"""The parcels of a WooCommerce order, which it keeps in the order's meta data or apart from it."""

import re
from typing import Any

from orders.importing.drafts import ParcelDraft, Texts
from orders.importing.parts import listed, parcels_in
from orders.importing.values import text_of

# The Shipment Tracking plugins', AfterShip's and 17TRACK's.
_TRACKING_KEYS = (
    "_wc_shipment_tracking_items",
    "_aftership_tracking_items",
    "_yqtrack_tracking_items",
)
_CARRIER_KEYS = ("custom_tracking_provider", "tracking_provider_name", "tracking_provider", "slug")
_SLUG = re.compile(r"[a-z\d]+(?:[-_][a-z\d]+)*")
_INITIALS = re.compile(r"[^aeiouy]+|us?ps|ems|uk|us|usa|eu|fr|de|be|ie|it|es|au")


def fulfilment_of(order: dict[str, Any]) -> Texts:
    """WooCommerce's own fulfilments leave an order's status as it was."""
    word = text_of(_meta(order).get("_fulfillment_status"))
    return {"fulfilment": word} if word in ("fulfilled", "partially_fulfilled") else {}


def plugin_parcels(order: dict[str, Any]) -> list[ParcelDraft]:
    """A parcel that two plugins both hold counts once."""
    meta = _meta(order)
    items = [item for key in _TRACKING_KEYS for item in _items(meta.get(key))]
    parcels: dict[object, ParcelDraft] = {}
    for place, parcel in enumerate(parcels_in(list(map(_plugin_parcel, items)))):
        parcels.setdefault(parcel.values.get("tracking_number", place), parcel)
    return list(parcels.values())


def own_parcel(fulfilment: dict[str, Any], order: dict[str, Any]) -> dict[str, Any]:
    """One of `orders/ID/fulfillments`, in a shape that the importer reads. Its times are in UTC."""
    meta = _meta(fulfilment)
    titles = {line["id"]: line["name"] for line in order["line_items"]}
    carriers = (meta.get(k) for k in ("_provider_name", "_shipping_provider", "_shipment_provider"))
    has_left = fulfilment["is_fulfilled"]
    return {
        "id": fulfilment["id"],
        "status": "shipped" if has_left else "pending",
        "carrier": carrier_name(next((each for each in carriers if each and each != "other"), "")),
        "tracking_number": meta.get("_tracking_number"),
        "tracking_url": meta.get("_tracking_url"),
        "shipped_at": _in_utc(meta.get("_date_fulfilled")) if has_left else None,
        "line_items": [
            {"name": titles.get(int(item["item_id"])), "quantity": item["qty"]}
            for item in meta.get("_items") or []
        ],
    }


def carrier_name(text: str) -> str:
    """A plugin's slug as a name: "royal-mail" is Royal Mail, and "dpd-uk" is DPD UK."""
    if not _SLUG.fullmatch(text):
        return text
    words = re.split("[-_]", text)
    return " ".join(word.upper() if _INITIALS.fullmatch(word) else word.title() for word in words)


def _meta(holder: dict[str, Any]) -> dict[str, Any]:
    entries = (each for each in listed(holder.get("meta_data", [])) if isinstance(each, dict))
    return {text_of(entry.get("key")): entry.get("value") for entry in entries}


def _items(value: Any) -> list[dict[str, Any]]:
    """PHP writes a list that has lost an item as an object, keyed by place."""
    if isinstance(value, dict) and all(key.isdecimal() for key in value):
        value = list(value.values())
    return [item for item in listed(value) if isinstance(item, dict)]


def _plugin_parcel(item: dict[str, Any]) -> dict[str, Any]:
    carrier = next(filter(None, (text_of(item.get(key)) for key in _CARRIER_KEYS)), "")
    extra = item.get("additional_fields")
    day = extra.get("ship_date") if isinstance(extra, dict) else item.get("tracking_shipdate")
    # These two are free text, and an odd one must not cost us the order.
    is_a_day = re.fullmatch(r"20\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])", text_of(day))
    return {
        "carrier": "" if carrier.isdecimal() else carrier_name(carrier),  # 17TRACK numbers them
        "tracking_number": item.get("tracking_number"),
        "tracking_url": item.get("custom_tracking_link"),
        "shipped_at": item.get("date_shipped") or (day if is_a_day else None),
    }


def _in_utc(time: str | None) -> str | None:
    return f"{time}Z" if time and re.fullmatch(r"[\d-]+[ T][\d:]+", time) else time
