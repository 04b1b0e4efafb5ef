"""Cutting a result down to what can be said aloud."""

import json
import re
from typing import Any

from tools.registry import Json

MAX_OUTPUT_CHARS = 4000
FEW_ITEMS = 5
_MAX_FIELDS = 30
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")  # PostgreSQL refuses these


def trim(result: Any, most_items: int = FEW_ITEMS) -> Json:
    """A JSON object of bounded size. A list that is cut gains `<name>_total` beside it."""
    whole = result if isinstance(result, dict) else {"result": result}
    # Items in a list, characters in a text, and levels: tried in turn until the result fits.
    mild_limits = [(items, 1000, 6) for items in range(max(most_items, FEW_ITEMS), 3, -1)]
    for items, chars, levels in [*mild_limits, (3, 400, 4), (2, 120, 3), (1, 60, 1)]:
        cut = _cut(whole, items, chars, levels)
        if len(json.dumps(cut, ensure_ascii=False)) <= MAX_OUTPUT_CHARS:
            break
    return cut


def storable(text: str, most_chars: int) -> str:
    return _UNSTORABLE.sub("", text[:most_chars]) + ("…" if len(text) > most_chars else "")


def _cut(value: Any, items: int, chars: int, levels: int) -> Any:
    if isinstance(value, str):
        return storable(value, chars)
    if not isinstance(value, list | dict):
        return value
    if not levels:
        return "…"
    if isinstance(value, list):
        return [_cut(item, items, chars, levels - 1) for item in value[:items]]
    cut = {}
    for name, field in list(value.items())[:_MAX_FIELDS]:
        cut[name[:64]] = _cut(field, items, chars, levels - 1)
        if isinstance(field, list) and len(field) > items:
            cut.setdefault(f"{name[:64]}_total", len(field))
    return cut
