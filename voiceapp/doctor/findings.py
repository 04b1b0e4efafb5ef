from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "fault"]
    text: str


def ok(text: str) -> Finding:
    return Finding("ok", text)


def warning(text: str) -> Finding:
    """It works, though perhaps not as the installer means it to."""
    return Finding("warning", text)


def fault(text: str) -> Finding:
    return Finding("fault", text)
