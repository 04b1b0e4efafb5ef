"""Reading orders from JSON. An object's keys are flattened, and then read as a table's titles."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from django.utils.translation import gettext as _

from orders.importing.columns import Layout, guess
from orders.importing.drafts import Draft, ParcelDraft, Refusal
from orders.importing.gathering import gather
from orders.importing.parts import flattened, listed, parcels_in
from orders.importing.rows import ITEM_FIELDS, RowReader
from orders.importing.values import text_of
from tools.language import packs

_WRAPPERS = [*packs.listed("orders.wrappers"), "data", "results", "payload", "fulfillment"]
_LEVELS = 4
# Shopify names the parcels of order #1001 "#1001.1" or "#1001-F1".
_PARCEL_NAME = re.compile(r"(.+)(?:\.|-F)\d+")


class Objects:
    def __init__(self, values: Iterable[Any]) -> None:
        self.notes: list[str] = []
        orders = (order for value in values for order in _unwrapped(value))
        first = list(islice(orders, 20))
        self.orders = chain(first, orders)
        flat = [flattened(each) for each in first if _is_an_order(each)]
        self.titles = list(dict.fromkeys(title for order in flat for title in order))
        self.samples = [[text_of(order.get(title)) for title in self.titles] for order in flat]

    def drafts(self, lay_out: Callable[[list[str]], Layout]) -> Iterator[Draft | Refusal]:
        layout = lay_out(self.titles)
        is_a_table = (
            not ITEM_FIELDS.keys().isdisjoint(layout.places) and "items" not in layout.places
        )
        drafts = self._drafts(lay_out)
        return gather(drafts, layout, self.notes) if is_a_table else drafts

    def _drafts(self, lay_out: Callable[[list[str]], Layout]) -> Iterator[Draft | Refusal]:
        @lru_cache(maxsize=100)
        def reader(titles: tuple[str, ...]) -> RowReader:
            return RowReader(lay_out(list(titles)))

        # Objects may leave keys out, so they are read by the first ones' keys and their own.
        usual = dict.fromkeys(self.titles, "")
        for place, order in enumerate(self.orders, 1):
            if _is_an_order(order):
                flat = usual | flattened(order)
                draft = reader(tuple(flat)).draft(place, list(flat.values()))
                draft.parcels += _woocommerce_parcels(order)
                yield draft
            elif isinstance(order, dict):
                name = _PARCEL_NAME.fullmatch(text_of(order.get("name")))
                values = {"number": name[1]} if name else {}
                yield Draft(place, values, parcels=parcels_in(order), parcels_only=True)
            else:
                yield Refusal(place, _("it is not a JSON object"))


def _is_an_order(value: Any) -> bool:
    """As against a Shopify fulfilment, which is one parcel of an order."""
    return isinstance(value, dict) and not value.keys() >= {"order_id", "tracking_company", "name"}


def _unwrapped(value: Any, levels: int = _LEVELS) -> Iterator[Any]:
    for each in listed(value):
        if levels and isinstance(each, dict) and (inner := _contents(each)) is not None:
            yield from _unwrapped(inner, levels - 1)
        else:
            yield each


def _contents(envelope: dict[str, Any]) -> Any:
    """What an object wraps, or None if it is itself an order."""
    if "id" in envelope or "number" in envelope:
        return None
    for key in _WRAPPERS:
        if isinstance(envelope.get(key), dict | list):
            return envelope[key]
    lists = [part for part in envelope.values() if isinstance(part, list)]
    is_numbered = "number" in guess("columns", tuple(envelope)) or "name" in envelope
    return lists[0] if len(lists) == 1 and not is_numbered else None


def _woocommerce_parcels(order: dict[str, Any]) -> list[ParcelDraft]:
    """WooCommerce has no parcels of its own. Its tracking plugins keep them here."""
    return [
        parcel
        for entry in listed(order.get("meta_data", []))
        if isinstance(entry, dict) and entry.get("key") == "_wc_shipment_tracking_items"
        for parcel in parcels_in(entry.get("value"))
    ]
