"""Matching a table's item rows with the lines that an order has, unit by unit."""

from collections.abc import Iterable

from orders.importing.synonyms import words
from orders.models import Status
from orders.store.records import LineRecord

Pair = tuple[LineRecord, LineRecord | None]  # a line of ours, and the row that tells of it


def taken_off(line: LineRecord, status: str) -> LineRecord:
    is_refunded = line.is_refunded or status == Status.REFUNDED
    return line._replace(
        quantity=0, taken_off=line.quantity + line.taken_off, is_refunded=is_refunded
    )


def paired(ours: Iterable[LineRecord], rows: Iterable[LineRecord]) -> list[Pair]:
    """Empty if a row is of a new item, as the order was then edited."""
    lines = _folded(ours)
    told: dict[int, LineRecord] = {}
    for row in _folded(rows):
        free = (place for place in range(len(lines)) if place not in told)
        place = max(free, key=lambda each: _likeness(lines[each], row), default=None)
        if place is None or not _likeness(lines[place], row):
            return []
        told[place] = row
    return [(line, told.get(place)) for place, line in enumerate(lines)] if told else []


def updated(line: LineRecord, row: LineRecord | None) -> LineRecord:
    """A row speaks only for its own units. Those that are off already are not taken off again."""
    if row is None:
        return line
    ordered = line.quantity + line.taken_off
    off = row.taken_off if row.quantity or row.taken_off else line.quantity
    quantity = max(line.quantity - (off if off > line.taken_off else 0), row.quantity)
    is_refunded = row.is_refunded or (line.is_refunded and quantity <= line.quantity)
    return line._replace(
        quantity=quantity, taken_off=max(ordered - quantity, 0), is_refunded=is_refunded
    )


def _folded(lines: Iterable[LineRecord]) -> list[LineRecord]:
    """One line for each item, as a shop splits a row when only some of its units leave."""
    items: dict[tuple[object, ...], LineRecord] = {}
    for line in lines:
        key = line.title, line.sku, line.price
        other = items.get(key, LineRecord(quantity=0))
        items[key] = line._replace(
            quantity=line.quantity + other.quantity,
            taken_off=line.taken_off + other.taken_off,
            is_refunded=line.is_refunded or other.is_refunded,
        )
    return list(items.values())


def _likeness(one: LineRecord, other: LineRecord) -> int:
    """One source may add a variant to a title."""
    if one.sku and other.sku:
        return 2 * (one.sku == other.sku)
    short, long = sorted((set(words(one.title)), set(words(other.title))), key=len)
    return (short <= long) + (short == long) if short else 0
