"""One row of a table, or one flattened JSON object, as a draft."""

from collections.abc import Sequence
from typing import Any

from orders.importing.columns import FIELDS, Layout, split_currency
from orders.importing.drafts import Draft
from orders.importing.parts import items_in, parcels_in, refunds_in
from orders.importing.synonyms import words
from orders.importing.values import currency, text_of

ITEM_FIELDS = {field: field.removeprefix("item_") for field in FIELDS if field.startswith("item_")}
_REFUND_FIELDS = ("refunded_amount", "refunded_at", "refund_status")


class RowReader:
    def __init__(self, layout: Layout) -> None:
        places = dict(layout.places)
        self.items, self.parcels = places.pop("items", []), places.pop("shipments", [])
        self.refunds = places.pop("refunds", [])
        self.refund_fields = [field for field in _REFUND_FIELDS if field in places]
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
            draft.items = [item]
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
