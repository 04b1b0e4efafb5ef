"""Telling a text file that was cut in its last row from one whose rows omit empty cells."""

from typing import Any

from orders.importing.columns import Layout
from orders.importing.delimited import Unended

_OF_AN_ITEM = ("item_title", "item_quantity", "item_price")
_OF_AN_ORDER = ("status", "total", "placed_at", "postcode", "email", "name")


class Ending:
    """Is shown each row of orders in turn, and judges the last by those above it."""

    def __init__(self, layout: Layout) -> None:
        self.width = len(layout.titles)
        fields = layout.places.keys() & {*_OF_AN_ITEM, *_OF_AN_ORDER}
        self.always_filled = {layout.places[field][0]: field for field in fields}
        self.number_place = layout.places["number"][0]
        self.writes_blanks = self.omits_blanks = False
        self.last: list[Any] = []
        self.line, self.number, self.number_above = 0, "", ""

    def see(self, line: int, cells: list[Any], number: str) -> None:
        if above := self.last:
            self.omits_blanks |= len(above) < self.width
            self.writes_blanks |= not above[-1]
            for place in [p for p in self.always_filled if p >= len(above) or not above[p]]:
                del self.always_filled[place]
        self.last, self.line = cells, line
        self.number_above, self.number = self.number, number

    def cut_orders(self) -> set[str]:
        """The numbers that the last row may be of, if it is cut."""
        if not (self.number and self._is_cut()):
            return set()
        is_in_number = len(self.last) == self.number_place + 1
        if is_in_number and self.number_above.startswith(self.number):
            return {self.number, self.number_above}
        return {self.number}

    def _is_cut(self) -> bool:
        if len(self.last) >= self.width:
            return False
        lost = {field for place, field in self.always_filled.items() if place >= len(self.last)}
        if type(self.last) is Unended:
            is_padded = self.writes_blanks and not self.omits_blanks
            return is_padded or len(lost) > (0 if self.number_above else 1)
        # An editor may have added the line break, so it takes more to show a cut.
        if self.number == self.number_above:  # a further item need not repeat the order's cells
            return not lost.isdisjoint(_OF_AN_ITEM)
        return bool(self.number_above) and len(lost) > 1
