"""Templates that staff write: `{name}` and `{order.lines.0.title}` are filled in, nothing runs."""

import json
import re
from collections.abc import Callable
from typing import Any

PLACEHOLDER = re.compile(r"\{([\w-]+(?:\.[\w-]+)*)\}")


def fill(template: str, values: Any, to_text: Callable[[Any], str] = str) -> str:
    """Replace each placeholder by `to_text` of its value. A missing one is a KeyError."""
    return PLACEHOLDER.sub(lambda match: to_text(pick(values, match[1])), template)


def pick(value: Any, path: str) -> Any:
    """Follow a dotted path. In a list, a number takes one item and a name that field of each."""
    for step in path.split("."):
        if isinstance(value, dict) and value.get(step) is not None:
            value = value[step]
        elif isinstance(value, list) and not step.isdecimal():
            value = [pick(item, step) for item in value]
        elif isinstance(value, list) and int(step) < len(value):
            value = value[int(step)]
        else:
            raise KeyError(path)
    return value


def placeholders(value: Any) -> list[str]:
    """The paths in braces, in a text or anywhere in JSON."""
    return PLACEHOLDER.findall(json.dumps(value, ensure_ascii=False))


def map_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """JSON with each of its texts changed."""
    if isinstance(value, dict):
        return {name: map_texts(part, change) for name, part in value.items()}
    if isinstance(value, list):
        return [map_texts(part, change) for part in value]
    return change(value) if isinstance(value, str) else value
