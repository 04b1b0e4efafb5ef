"""One row of a table, or one flattened JSON object, as a draft."""

import re
from collections.abc import Sequence
from typing import Any

from orders.importing.columns import FIELDS, Layout, split_currency
from orders.importing.drafts import Draft, Texts
from orders.importing.parts import items_in, parcels_in, refunds_in
from orders.importing.synonyms import words
from orders.importing.values import currency, drop_placeholder, quantity_of, text_of
from orders.models import Status
from tools.language import packs

ITEM_FIELDS = {field: field.removeprefix("item_") for field in FIELDS if field.startswith("item_")}
_REFUND_FIELDS = ("refunded_amount", "refunded_at", "refund_status")
_YES = packs.words("orders.yes")
_DATE = re.compile(r"\d+([-/.])\d\d?\1\d+|\d\W*[^\W\d]{3,}\W+\d|^[^\W\d]{3,}\W+\d+,? \d{4}")


class RowReader:
    def __init__(self, layout: Layout) -> None:
        places, self.is_guessed = dict(layout.places), not layout.format
        self.items, self.parcels = places.pop("items", []), places.pop("shipments", [])
        self.refunds = places.pop("refunds", [])
        self.refund_fields = [
            field for field in _REFUND_FIELDS if {field, "refunded"} & places.keys()
        ]
        self.quantity = places.get("item_quantity", [])
        # Worst first, so that a better column's value replaces it.
        self.columns = [(place, field) for field in places for place in reversed(places[field])]
        self.in_utc = {
            field
            for field in places
            if field.endswith("_at") and {"gmt", "utc"} & set(words(layout.title_of(field)))
        }
        title = layout.title_of("total")
        unit = title.replace("[", "(").partition("(")[2].strip(")] ")
        self.currency = currency(unit) or split_currency(title)[1]

    def draft(self, line: int, cells: Sequence[Any]) -> Draft:
        values = {}
        for place, field in self.columns:
            if (cell := cells[place]) != "" and (text := text_of(cell)):
                values[field] = text
        for place in self.quantity:
            if "item_quantity" not in values and (text := quantity_of(cells[place])):
                values["item_quantity"] = text
        drop_placeholder(values)
        if "refunded" in values:
            _sort_refunded(values)
        for field in self.in_utc & values.keys():
            if values[field][-3:-2] == ":" and not {"+", "-"} & set(values[field][-6:]):
                values[field] += "Z"
        if self.currency and "total" in values:
            values.setdefault("currency", self.currency)
        draft = Draft(line, values)
        item = {name: values.pop(field) for field, name in ITEM_FIELDS.items() if field in values}
        for place in self.items:
            draft.items += items_in(cells[place])
        if "title" in item or ("sku" in item and not draft.items):
            draft.items, draft.has_item_rows = [item], self.is_guessed
        elif len(draft.items) == 1:
            draft.items[0] = item | draft.items[0]
        for place in self.parcels:
            draft.parcels += parcels_in(cells[place])
        for place in self.refunds:
            draft.refunds += refunds_in(cells[place])
        if self.refund_fields:
            refund = {field: values.pop(field) for field in self.refund_fields if field in values}
            if refund and not draft.refunds:  # beside a list, it is the list's sum
                draft.refunds = [refund]
        return draft


def _sort_refunded(values: Texts) -> None:
    """Only its value tells what a column titled "Refunded" holds."""
    text = values.pop("refunded")
    if text.lower() in _YES:
        if "refunded_amount" not in values:
            values["payment"] = Status.REFUNDED.value
    elif re.search(r"\d", text):
        values.setdefault("refunded_at" if _DATE.search(text) else "refunded_amount", text)
