"""The items, parcels and refunds that are nested in an order: as JSON, or packed into one cell."""

import json
import re
from typing import Any

from orders.importing.columns import guess
from orders.importing.drafts import ParcelDraft, Texts
from orders.importing.nested import flattened
from orders.importing.values import drop_placeholder, quantity_of, text_of

_LABEL = r"(?:name|sku|quantity|product[ _]\w+(?: \w+)?|total|meta|tax|refunded)"
_LABELLED = re.compile(rf"(?i){_LABEL}:")
_NEXT_LABEL = re.compile(rf"(?i)(?:\||, )(?={_LABEL}:|\w+:\S*(?:\||$))")
_COUNTED = re.compile(r"(-?\d{1,4}) ?[x×] (.+)|(.+?) \(?[x×] ?(\d{1,4})\)?")


def items_in(value: Any) -> list[Texts]:
    items = []
    for part in listed(value):
        if isinstance(part, dict):
            items.append(_picked("item", flattened(part, levels=2)))
        elif (text := text_of(part)) and not text.isdigit():  # "Items" may be a count
            items += _packed_items(text)
    return [item for item in items if item]


def parcels_in(value: Any) -> list[ParcelDraft]:
    parcels = []
    for part in _objects(value):
        if parcel := _picked("parcel", flattened(part, levels=1)):
            items = items_in(part.get("line_items"))
            parcels.append(ParcelDraft(parcel | counted(items), items or _contents(part)))
    return parcels


def counted(items: list[Texts]) -> Texts:
    """A parcel's quantity, if each of its items has one."""
    counts = [item.get("quantity", "") for item in items]
    is_known = counts and all(count.isdecimal() and len(count) < 7 for count in counts)
    return {"quantity": str(sum(map(int, counts)))} if is_known else {}


def _contents(parcel: dict[str, Any]) -> list[Texts]:
    cells = list(parcel.values())
    lists = (cells[place] for place in guess("parcel", tuple(parcel)).get("contents", []))
    return [_picked("item", flattened(item)) for each in lists for item in _objects(each)]


def refunds_in(value: Any) -> list[Texts]:
    """A Shopify refund may only restock an item: the money is in its transactions."""
    refunds = []
    for part in _objects(value):
        refund = _picked("refund", flattened(part, levels=1))
        if "transactions" in part:
            payments = [flattened(each) for each in _objects(part["transactions"])]
            refunds += [
                refund | _picked("refund", payment)
                for payment in payments
                if text_of(payment.get("kind", "refund")).lower() == "refund"
            ]
        elif "refunded_amount" in refund or "at" in part:  # only our format may lack the amount
            refunds.append(refund)
    return refunds


def listed(value: Any) -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith(("[{", "[]", '{"')):
        try:
            value = json.loads(value, parse_float=str)
        except (ValueError, RecursionError):
            return [value]
    if isinstance(value, dict):  # perhaps a GraphQL connection
        value = value.get("nodes", value.get("edges", value))
    parts = value if isinstance(value, list) else [value]
    return [part.get("node", part) if isinstance(part, dict) else part for part in parts]


def _objects(value: Any) -> list[dict[str, Any]]:
    return [part for part in listed(value) if isinstance(part, dict)]


def _picked(section: str, part: dict[str, Any]) -> Texts:
    cells = list(part.values())
    picked = {}
    for field, places in guess(section, tuple(part)).items():
        for place in places:
            if text := (quantity_of if field == "quantity" else text_of)(cells[place]):
                picked[field] = text
                break
    drop_placeholder(picked)
    return picked


def _packed_items(text: str) -> list[Texts]:
    """WooCommerce's "name:Hat|quantity:2", BigCommerce's likeness of it, or "2 x Hat; Scarf"."""
    if _LABELLED.match(text):
        pairs = [
            dict(pair.partition(":")[::2] for pair in _NEXT_LABEL.split(item))
            for item in re.split(r"\|(?=Product ID:)", text)
        ]
        return [_picked("item", item) for item in pairs]
    items = []
    for name in re.split(r" ?\| ?|(?<!&amp); |, (?=-?\d+ ?[x×] )", text):
        if found := _COUNTED.fullmatch(name[:600]):
            items.append({"title": found[2] or found[3], "quantity": found[1] or found[4]})
        elif name:
            items.append({"title": name})
    return items
