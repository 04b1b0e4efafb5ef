from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "todo", "warning", "fault"]
    text: str


def ok(text: str) -> Finding:
    return Finding("ok", text)


def todo(text: str) -> Finding:
    """A part that has not been set up. Nothing is wrong with that."""
    return Finding("todo", text)


def warning(text: str) -> Finding:
    """It works, though perhaps not as the installer means it to."""
    return Finding("warning", text)


def fault(text: str) -> Finding:
    return Finding("fault", text)
