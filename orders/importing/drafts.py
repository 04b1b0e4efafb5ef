"""What the readers hand to the checker, and how either says that something is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Texts = dict[str, str]


class BadFile(Exception):
    """Nothing can be read from the file. The message says why."""


class BadValue(Exception):
    """One order cannot be read. The message says why."""


class Refusal(NamedTuple):
    line: int  # in a JSON file, the order's place in the list
    reason: str


class ParcelDraft(NamedTuple):
    values: Texts
    items: Sequence[Texts] = ()


@dataclass(slots=True)
class Draft:
    """One order as its source spells it. Blank values are left out."""

    line: int
    values: Texts
    items: list[Texts] = field(default_factory=list)
    parcels: list[ParcelDraft] = field(default_factory=list)
    refunds: list[Texts] = field(default_factory=list)
    parcels_only: bool = False
    # When each item's row has a status or an amount of its own, those of all the rows.
    item_statuses: list[Texts] = field(default_factory=list)
    item_totals: list[str] = field(default_factory=list)


def parcel_in(values: Texts) -> Texts:
    """What a row's own columns say of a parcel."""
    fields = ("carrier", "tracking_number", "shipped_at", "delivered_at")
    return {name: values[name] for name in fields if name in values}
