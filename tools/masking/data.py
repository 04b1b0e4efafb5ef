"""Masking JSON: a tool's arguments and its output."""

from collections.abc import Collection
from typing import Any, NamedTuple

from tools.masking.cards import without_written_cards
from tools.masking.gate import Gate, Source
from tools.masking.passage import Passage
from tools.masking.values import storable


class _Leaf(NamedTuple):
    passage: Passage
    value: Any


class Data:
    """JSON that a gate has read."""

    def __init__(self, gate: Gate, value: Any, language: str, source: Source) -> None:
        def read(name: str, item: Any) -> Any:
            if isinstance(item, dict):
                keys = (without_written_cards(storable(str(key))) for key in item)
                return {
                    key: read(key, inner) for key, inner in zip(keys, item.values(), strict=True)
                }
            if isinstance(item, list | tuple):
                return [read(name, inner) for inner in item]
            if isinstance(item, str | int | float) and not isinstance(item, bool):
                return _Leaf(gate.read_field(name, str(item), language, source), item)
            return item

        self._gate, self._tree = gate, read("", value)

    def masked(self, *, cautious: bool = False) -> Any:
        def written(item: Any) -> Any:
            if isinstance(item, dict):
                return {key: written(inner) for key, inner in item.items()}
            if isinstance(item, list):
                return [written(inner) for inner in item]
            if isinstance(item, _Leaf):
                text = self._gate.masked(item.passage, cautious=cautious)
                return item.value if text == str(item.value) else text
            return item

        return written(self._tree)


def mask_output(output: Any, language: str, arguments: Any, secrets: Collection[str] = ()) -> Any:
    """For whoever knows no more of the call than the arguments, which the output may repeat."""
    gate = Gate()
    for secret in secrets:
        gate.secrets.add_as_said(secret, language)
    Data(gate, arguments, language, Source.PERSON)
    return Data(gate, output, language, Source.MACHINE).masked()
