"""The three-way merge of what was shipped before, what ships now, and what the owner has."""

from typing import Any

from tools.definitions.form_fields import MOST_SENTENCES


def merge(old: Any, new: Any, owned: Any) -> Any:
    """`new`, with the changes that the owner made to `old`. None stands for a missing key."""
    if owned == old:
        return new
    if new == old:
        return owned
    if isinstance(owned, dict):
        old, new = old or {}, new or {}
        merged = {key: merge(old.get(key), new.get(key), owned.get(key)) for key in owned | new}
        return {key: value for key, value in merged.items() if value is not None}
    if isinstance(owned, list) and owned:  # a list that the owner emptied stays empty
        return _merge_sentences(old or [], new or [], owned)
    return owned


def _merge_sentences(old: list[str], new: list[str], owned: list[str]) -> list[str]:
    # The first example names the tool to callers, so the owner's choice of it outranks ours.
    first = new[:1] if owned[:1] == old[:1] else owned[:1]
    kept = [each for each in owned if each in new or each in first or each not in old]
    arriving = [each for each in new if each not in old and each not in owned]
    room = max(0, MOST_SENTENCES - len(kept))
    return sorted(kept + arriving[:room], key=lambda each: each not in first)
