"""What the readers hand to the checker, and how either says that something is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

Texts = dict[str, str]
Row = tuple[int, list[Any]]  # with its line

_MOST_LISTED = 20  # in a note


class BadFile(Exception):
    """Nothing can be read from the file. The message says why."""


class BadValue(Exception):
    """One order cannot be read. The message says why."""


class Place(NamedTuple):
    sheet: str  # blank unless the workbook has several
    line: int  # in a JSON file, the order's place in the list

    def __str__(self) -> str:
        return _("%(line)d of “%(sheet)s”") % self._asdict() if self.sheet else str(self.line)


class Refusal(NamedTuple):
    line: Place
    reason: str


class ParcelDraft(NamedTuple):
    values: Texts
    items: Sequence[Texts] = ()


@dataclass(slots=True, eq=False)
class Draft:
    """One order as its source spells it. Blank values are left out."""

    line: int
    values: Texts
    items: list[Texts] = field(default_factory=list)
    parcels: list[ParcelDraft] = field(default_factory=list)
    refunds: list[Texts] = field(default_factory=list)
    parcels_only: bool = False
    has_item_rows: bool = False  # in a table of no known format
    # When each item's row has a status or an amount of its own, those of all the rows.
    # An item's "row" is then its place among them.
    item_statuses: list[Texts] = field(default_factory=list)
    item_totals: list[str] = field(default_factory=list)
    sheet: str = ""
    fingerprint: int = 0  # of a row's cells, whether they are read or not
    rows: Sequence["Draft"] = ()  # those that it was joined from
    faults: Sequence[Refusal] = ()  # found before its values are checked
    is_unread: bool = False  # a spoilt row, of which only the order's number can be trusted

    @property
    def place(self) -> Place:
        return Place(self.sheet, self.line)


def some_of(names: Sequence[object]) -> str:
    shown, more = ", ".join(map(str, names[:_MOST_LISTED])), len(names) - _MOST_LISTED
    return _("%(some)s and %(count)d more") % {"some": shown, "count": more} if more > 0 else shown


def parcel_in(values: Texts) -> Texts:
    """What a row's own columns say of a parcel."""
    fields = ("carrier", "tracking_number", "tracking_url", "shipped_at", "delivered_at")
    return {name: values[name] for name in fields if name in values}
