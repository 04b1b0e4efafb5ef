"""Gathering the rows of each order into one draft, for files with a row for each item."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import attrgetter
from tempfile import TemporaryFile
from typing import IO

from django.utils.translation import gettext as _

from orders import numbers
from orders.importing import refund_rows
from orders.importing.columns import Layout
from orders.importing.drafts import Draft, Place, Refusal, some_of
from orders.importing.joining import Amounts, OrderRows, person_of
from orders.importing.synonyms import words
from orders.store.identity import is_same
from tools.language import packs

_fields = attrgetter(*Draft.__match_args__)


def gather(
    rows: Iterable[Draft | Refusal], layout: Layout, notes: list[str]
) -> Iterator[Draft | Refusal]:
    title = layout.title_of("total")
    # A plain "Amount" is the order's, unless it differs between its items or is their price.
    may_sum = not layout.format and packs.words("orders.whole_order").isdisjoint(words(title))
    may_sum &= "total" in layout.places
    is_of_items = may_sum and not packs.words("orders.one_item").isdisjoint(words(title))
    summed: list[str] = []
    repeats: list[Place] = []
    with TemporaryFile() as file:
        spool = _Spool(file, layout)
        for row in rows:
            if isinstance(row, Refusal) or "number" not in row.values:
                yield row
            elif not layout.is_ours and refund_rows.is_negative(row):
                spool.negative.append(spool.write(row))
            else:
                spool.add(row)
        spool.place_negative_rows()
        evidence = spool.orders(fewest_rows=2) if may_sum else ()
        seen = Counter(order.amounts() for order in evidence)
        is_usual = is_of_items or _are_mostly_of_items(seen)
        for order in spool.orders():
            repeats += order.repeats
            # The rest of the file only decides for an order whose own prices do not.
            own = order.amounts() if may_sum else None
            must_sum = own == Amounts.OF_ITEMS or (is_usual and own != Amounts.OF_ORDER)
            if must_sum and own:
                summed.append(order.all[0].values["number"])
            yield order.joined(must_sum)
    if summed and (seen[Amounts.OF_ORDER] or not is_usual):
        note = _("“%(title)s” is each item's amount in these orders, and was summed: %(numbers)s.")
        notes.append(note % {"title": title, "numbers": some_of(summed)})
    elif summed:
        note = _("“%(title)s” is each item's amount, so an order's total is their sum.")
        notes.append(note % {"title": title})
    if repeats:
        note = _("These lines repeat an earlier one, and were not counted again: %(lines)s.")
        notes.append(note % {"lines": some_of(repeats)})


def _are_mostly_of_items(seen: Counter[Amounts | None]) -> bool:
    """Items often cost the same, so a repeated amount with no prices beside it weighs half."""
    of_items = seen[Amounts.OF_ITEMS] + seen[Amounts.LIKELY_OF_ITEMS]
    return of_items > seen[Amounts.OF_ORDER] + seen[Amounts.LIKELY_OF_ORDER] / 2


class _Spool:
    """The rows of an order may be far apart, so they wait on disk until all have been seen."""

    def __init__(self, file: IO[bytes], layout: Layout) -> None:
        self.file, self.layout = file, layout
        self.offsets: dict[str, list[int]] = {}
        self.negative: list[int] = []

    def write(self, row: Draft) -> int:
        offset = self.file.tell()
        pickle.dump(_fields(row), self.file)
        return offset

    def add(self, row: Draft) -> None:
        self.offsets.setdefault(numbers.key(row.values["number"]), []).append(self.write(row))

    def place_negative_rows(self) -> None:
        """A refund may have its order's number, or one that is made from it."""
        for offset in self.negative:
            row = self._read(offset)
            key = numbers.key(row.values["number"])
            if key not in self.offsets:
                sale = self.offsets.get(bare := numbers.key(refund_rows.without_prefix(key)))
                is_theirs = sale and is_same(person_of(row), person_of(self._read(sale[0])))
                key = bare if is_theirs else refund_rows.without_suffix(key)
            self.offsets.setdefault(key, []).append(offset)

    def orders(self, fewest_rows: int = 1) -> Iterator[OrderRows]:
        negative = set(self.negative)
        for offsets in self.offsets.values():
            if len(offsets) >= fewest_rows:
                sales = [self._read(offset) for offset in offsets if offset not in negative]
                others = [self._read(offset) for offset in offsets[len(sales) :]]
                yield OrderRows(sales, others, self.layout)

    def _read(self, offset: int) -> Draft:
        self.file.seek(offset)
        return Draft(*pickle.load(self.file))
