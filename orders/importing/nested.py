"""Finding fields deep in an object, under keys that no list of synonyms could foresee.

One rule serves every system: a path names a field if it ends in one of that field's synonyms,
unless a key on the way is about something else, such as the seller or the tax.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from django.conf import settings

from orders.importing.synonyms import title_keys, title_words
from tools.language import packs

IN_LIST = "[]"  # after a key whose value is a list
_LEVELS = 6
_MOST_KEYS = 3  # in a synonym


def flattened(value: dict[str, Any], path: str = "", levels: int = _LEVELS) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, part in value.items():
        if type(part) is dict and levels and "nodes" not in part and "edges" not in part:
            flat |= flattened(part, f"{path}{key}.", levels - 1)
        else:
            flat[path + key] = part
    return flat


def within_lists(flat: Mapping[str, Any], levels: int = 2) -> Iterator[tuple[str, Any]]:
    """What the first object of each list holds."""
    for path, part in flat.items():
        if levels and type(part) is list and part and type(part[0]) is dict:
            inner = flattened(part[0], f"{path}{IN_LIST}.")
            yield from inner.items()
            yield from within_lists(inner, levels - 1)


def field_of(title: str, synonyms: Mapping[str, tuple[str, int]]) -> tuple[str, Any] | None:
    """The field that a path names, and its rank: the shipping address first, then the shortest."""
    keys = title.split(".")
    ends = [len(keys)] + [len(keys) - 1] * (_words("values") >= set(title_words(keys[-1])))
    for end in reversed(ends):
        for start in range(max(end - _MOST_KEYS, 0), end):
            in_order, run_together = title_keys(" ".join(keys[start:end]))
            found = synonyms.get(in_order) or synonyms.get(run_together)
            if found and _may_be_under(found[0], keys[:start]):
                is_other_address = _words("preferred").isdisjoint(title_words(title))
                return found[0], (is_other_address, len(keys), found[1])
    return None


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
