"""Telling what the customer is waiting for from the other lines that shops list as items."""

import re

from orders.importing.columns import Layout
from orders.importing.drafts import Draft, ParcelDraft, Refusal, Texts
from orders.importing.parts import counted
from orders.importing.synonyms import status_key, status_words
from orders.models import Status
from tools.language import packs

_YES, _NO = packs.words("orders.yes"), packs.words("orders.no")
_CHARGES = packs.words("orders.charges")
_CHARGE_TITLE = re.compile(
    packs.pattern("orders.charge_titles")
    + r"( ?[:(].*| [-–] .*| -?[€$£]?\d[\d.,]* ?[%€$£]?| [a-z]{3,}\d+)?"
)
_SENT = (Status.SHIPPED, Status.PARTLY_SHIPPED, Status.DELIVERED)


def with_only_goods(draft: Draft | Refusal, layout: Layout) -> Draft | Refusal:
    """Leave out tips and charges, the parts of an item, and what was taken off the order."""
    if isinstance(draft, Refusal) or layout.is_ours or not (draft.items or draft.parcels):
        return draft
    listed = [item for item in draft.items if _is_goods(item)]
    draft.items = [left for item in listed if (left := _remaining(item))]
    if not draft.items:
        draft.items = listed  # all of it was cancelled or refunded, which its status tells
    elif draft.items != listed and "current_total" in draft.values:
        draft.values["total"] = draft.values["current_total"]
    if draft.parcels:
        packed = [_without_charges(parcel) for parcel in draft.parcels if not _is_emailed(parcel)]
        was_emailed, draft.parcels = len(packed) < len(draft.parcels), packed
    else:
        was_emailed = any(_is_digital(item) and _is_sent(item) for item in draft.items)
    if not (draft.parcels or {"carrier", "tracking_number"} & draft.values.keys()):
        _correct_shipping(draft, was_emailed)
    return draft


def is_charge(item: Texts) -> bool:
    if item.get("kind", "").lower() in _CHARGES:
        return True
    title = item.get("title", "").lower()
    is_named = title in _CHARGES or bool(_CHARGE_TITLE.fullmatch(title[:200]))
    return is_named and item.get("ships", "").lower() not in _YES


def _is_goods(item: Texts) -> bool:
    """A line with a negative price is a discount, whatever its title."""
    return not (is_charge(item) or _is_a_part(item) or item.get("price", "").startswith(("-", "−")))


def _is_a_part(item: Texts) -> bool:
    return item.get("parent", "0") != "0"


def _remaining(item: Texts) -> Texts | None:
    """Shopify also lowers the quantity of an item that was sent and came back: that one stays."""
    if "current_quantity" not in item and "cancelled_quantity" not in item:
        return item
    ordered, cancelled = (_count(item, name) for name in ("quantity", "cancelled_quantity"))
    left = ordered - cancelled if ordered and cancelled else _count(item, "current_quantity")
    if left is None or left == ordered or _is_sent(item):
        return item
    return item | {"quantity": str(left)} if left > 0 else None


def _count(item: Texts, name: str) -> int | None:
    whole, _point, fraction = item.get(name, "").partition(".")
    return int(whole) if whole.isdecimal() and len(whole) < 10 and not fraction.strip("0") else None


def _is_digital(item: Texts) -> bool:
    return item.get("digital", "").lower() in _YES or item.get("ships", "").lower() in _NO


def _is_sent(item: Texts) -> bool:
    return "fulfilment" in item and _shipping(item["fulfilment"]) in _SENT


def _shipping(word: str) -> str | None:
    return status_words("fulfilment").get(key := status_key(word)) or status_words("order").get(key)


def _is_emailed(parcel: ParcelDraft) -> bool:
    """A shop marks a gift card as fulfilled, but no parcel leaves."""
    is_carried = not {"carrier", "tracking_number"}.isdisjoint(parcel.values)
    return bool(parcel.items) and not is_carried and all(map(_is_digital, parcel.items))


def _without_charges(parcel: ParcelDraft) -> ParcelDraft:
    items = [item for item in parcel.items if not is_charge(item)]
    return (
        ParcelDraft(parcel.values | counted(items), items)
        if len(items) < len(parcel.items)
        else parcel
    )


def _correct_shipping(draft: Draft, was_emailed: bool) -> None:
    """For an order with no parcel, whose shipping status may count what needs none."""
    physical = [item for item in draft.items if not _is_digital(item)]
    if physical and not was_emailed:
        return
    shipping = _shipping(draft.values.get("fulfilment", ""))
    if shipping == Status.SHIPPED and draft.items and not physical:
        draft.values["fulfilment"] = Status.DELIVERED.value
    elif shipping == Status.PARTLY_SHIPPED and physical and not any(map(_is_sent, physical)):
        draft.values["fulfilment"] = Status.PROCESSING.value
    else:
        return
    draft.values.pop("shipped_at", None)
