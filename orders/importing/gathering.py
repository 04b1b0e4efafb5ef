"""Gathering the rows of each order into one draft, for files with a row for each item."""

import pickle
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO

from django.utils.translation import gettext as _

from orders import numbers
from orders.importing.columns import Layout
from orders.importing.drafts import Draft, ParcelDraft, Refusal, Texts, parcel_in
from orders.importing.statuses import STATUS_FIELDS
from orders.importing.synonyms import words
from tools.language import packs


def gather(
    rows: Iterable[Draft | Refusal], layout: Layout, notes: list[str]
) -> Iterator[Draft | Refusal]:
    """The rows of an order may be far apart, so they wait on disk until all have been seen."""
    offsets: dict[str, list[int]] = {}
    first_totals: dict[str, str] = {}
    title = layout.title_of("total")
    # A plain "Amount" is the order's, unless it differs between its items or is their price.
    may_sum = not layout.format and packs.words("orders.whole_order").isdisjoint(words(title))
    must_sum, is_price = False, True
    with TemporaryFile() as spool:
        for row in rows:
            if isinstance(row, Refusal) or "number" not in row.values:
                yield row
                continue
            key = numbers.key(row.values["number"])
            offsets.setdefault(key, []).append(spool.tell())
            pickle.dump((row.line, row.values, row.items, row.parcels, row.refunds), spool)
            if may_sum and row.items and (total := row.values.get("total")):
                must_sum |= first_totals.setdefault(key, total) != total
                is_price &= total == row.items[0].get("price")
        must_sum |= is_price and any(len(offsets[key]) > 1 for key in first_totals)
        if must_sum:
            note = _("“%(title)s” is each item's amount, so an order's total is their sum.")
            notes.append(note % {"title": title})
        for places in offsets.values():
            yield _gathered([_row_at(spool, place) for place in places], layout, must_sum)


def _row_at(spool: IO[bytes], offset: int) -> Draft:
    spool.seek(offset)
    return Draft(*pickle.load(spool))


def _gathered(rows: list[Draft], layout: Layout, must_sum: bool) -> Draft | Refusal:
    order = rows[0]
    if len(rows) == 1:
        return order
    if must_sum:
        order.item_totals = [row.values.pop("total") for row in rows if "total" in row.values]
    statuses = [{f: row.values[f] for f in STATUS_FIELDS if f in row.values} for row in rows]
    parcels = _distinct([parcel_in(row.values) for row in rows])
    is_split = len({parcel.get("tracking_number") for parcel in parcels} - {None}) > 1
    agreed = ["email", "postcode", "total"]
    if order.items or is_split:
        order.item_statuses = statuses if len(_distinct(statuses)) > 1 else []
    else:
        agreed += STATUS_FIELDS
    tracked = [
        _packed(parcel, rows) for parcel in parcels if is_split and "tracking_number" in parcel
    ]
    # What every row repeats is the order's, unless each row's amounts are its item's.
    if must_sum or any(row.refunds != order.refunds for row in rows):
        order.refunds = [refund for row in rows for refund in row.refunds]
    for row in rows[1:]:
        for field, text in row.values.items():
            first = order.values.setdefault(field, text)
            if first != text and field in agreed and _plain(first) != _plain(text):
                reason = _("order %(number)s is also on line %(line)d, with another “%(title)s”")
                facts = {"number": order.values["number"], "title": layout.title_of(field)}
                return Refusal(row.line, reason % (facts | {"line": order.line}))
        order.items += row.items
        order.parcels += row.parcels
    order.parcels += tracked
    return order


def _packed(parcel: Texts, rows: list[Draft]) -> ParcelDraft:
    """A parcel holds the items of the rows that name it."""
    own = [row for row in rows if parcel_in(row.values) == parcel]
    return ParcelDraft(parcel, [item for row in own for item in row.items])


def _distinct(values: list[Texts]) -> list[Texts]:
    return list({tuple(each.items()): each for each in values if each}.values())


def _plain(text: str) -> str:
    return text.casefold().replace(" ", "")
