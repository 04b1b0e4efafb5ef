"""Finding fields deep in an object, under keys that no list of synonyms could foresee.

One rule serves every system: a path names a field if it ends in one of that field's synonyms,
unless a key on the way is about something else, such as the seller or the tax.
"""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from typing import Any

from django.conf import settings

from orders.importing.synonyms import Synonyms, looked_up, title_words
from tools.language import packs

IN_LIST = "[]"  # after a key whose value is a list
_LEVELS = 6
_MOST_KEYS = 3  # in a synonym
_COUNTS = ("centAmount", "cent_amount", "amount", "value")
_SCALES = frozenset({"divisor", "fractionDigits", "fraction_digits"})


def flattened(value: dict[str, Any], path: str = "", levels: int = _LEVELS) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, part in value.items():
        if type(part) is dict and levels and "nodes" not in part and "edges" not in part:
            flat |= flattened(_in_whole_units(part), f"{path}{key}.", levels - 1)
        else:
            flat[path + key] = part
    return flat


def _in_whole_units(part: dict[str, Any]) -> dict[str, Any]:
    """Money may be a count of cents, beside a divisor or a number of decimal places."""
    if _SCALES.isdisjoint(part):
        return part
    rest = dict(part)
    key = next((key for key in _COUNTS if key in part), "")
    scale = min(_SCALES.intersection(part))
    count, size = str(rest.pop(key, "")), str(rest.pop(scale))
    if not (re.fullmatch(r"-?\d{1,18}", count) and re.fullmatch(r"\d{1,10}", size)):
        return part
    divisor = int(size) if scale == "divisor" else 10 ** min(int(size), 18)
    # With four places, as three could be taken for thousands.
    return rest | {"amount": f"{Decimal(count) / divisor:.4f}"} if divisor else rest


def within_lists(flat: Mapping[str, Any], levels: int = 2) -> Iterator[tuple[str, Any]]:
    """What the first object of each list holds."""
    for path, part in flat.items():
        if levels and type(part) is list and part and type(part[0]) is dict:
            inner = flattened(part[0], f"{path}{IN_LIST}.")
            yield from inner.items()
            yield from within_lists(inner, levels - 1)


def field_of(title: str, synonyms: Synonyms) -> tuple[str, tuple[bool, int, int]] | None:
    """The field that a path names, and its rank: the shipping address first, then the shortest."""
    if "." not in title:
        return None
    path = without_container(title)
    for keys in without_value_key(path).split("."), path.split("."):
        for start in range(max(len(keys) - _MOST_KEYS, 0), len(keys)):
            found = looked_up(" ".join(keys[start:]), synonyms)
            if found and _may_be_under(found[0], keys[:start]):
                return found[0], (not is_of_delivery(title), len(keys), found[1])
    return None


def without_container(title: str) -> str:
    """So "attributes.status" is "status"."""
    first, _dot, rest = title.partition(".")
    return rest if rest and first.lower() in _words("containers") else title


def without_value_key(title: str) -> str:
    """So "total.amount" is "total"."""
    rest, _dot, last = title.rpartition(".")
    return rest if rest and _words("values").issuperset(title_words(last)) else title


def is_of_delivery(title: str) -> bool:
    return not _words("preferred").isdisjoint(title_words(title))


def _may_be_under(field: str, keys: list[str]) -> bool:
    if field not in packs.read(settings.LANGUAGE_CODE, "orders.nested.under"):
        return False
    above = [title_words(key) for key in keys]
    stops = _words("others") | _words(f"not_under.{field}")
    if any(word in stops for key in above for word in key):
        return False
    parents = _words(f"under.{field}")
    return not (above and parents) or not parents.isdisjoint(above[-1][-1:])


@cache
def _words(name: str) -> frozenset[str]:
    return packs.words(f"orders.nested.{name}")
