"""Our own format, as JSON or CSV. Either imports again unchanged."""

import csv
import json
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.utils import timezone

from orders.store.records import ORDER_FIELDS, ORDER_PARTS, OrderRecord
from tools.registry import Json

# A spreadsheet runs a cell that starts with one of these. The quote is there to escape itself.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")
COLUMNS = (*ORDER_FIELDS, *ORDER_PARTS)
_IF_KNOWN = ("contents", "pickup_point", "tracking_url", "taken_off", "is_refunded")


def amount(value: Decimal | None) -> str | None:
    """With two decimals, or three for the currencies that have them."""
    return None if value is None else f"{value:.3f}".removesuffix("0")


def as_json(record: OrderRecord) -> Json:
    return {name: _plain(getattr(record, name)) for name in COLUMNS}


def json_text(records: Iterable[OrderRecord]) -> Iterator[str]:
    """A list, with one order on each line."""
    yield "["
    for place, record in enumerate(records):
        yield ("," if place else "") + "\n" + json.dumps(as_json(record), ensure_ascii=False)
    yield "\n]\n"


def csv_text(records: Iterable[OrderRecord]) -> Iterator[str]:
    """One row an order, whose lines, shipments and refunds are JSON."""
    writer = csv.writer(_Echo())
    yield writer.writerow(COLUMNS)
    for record in records:
        yield writer.writerow(map(as_cell, as_json(record).values()))


class _Echo:
    def write(self, text: str) -> str:
        return text


def as_cell(value: Any) -> str:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False) if value else ""
    text = value or ""
    # The quote also keeps a spreadsheet from dropping leading zeros or rounding a long number.
    is_fragile = text.isdigit() and (text.startswith("0") or len(text) > 11)
    return f"'{text}" if is_fragile or text.startswith(FORMULA_STARTS) else text


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        # A parcel whose contents are not known has no such key, as it is not empty. Few have a
        # pick-up point, and not all a link. Few items have been taken off.
        parts = (part._asdict().items() for part in value)
        return [{k: _plain(v) for k, v in fields if v or k not in _IF_KNOWN} for fields in parts]
    if isinstance(value, datetime):
        return value.astimezone(timezone.get_default_timezone()).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    return amount(value) if isinstance(value, Decimal) else value
