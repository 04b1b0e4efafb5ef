"""Reading settings from environment variables."""

import os
from collections.abc import Callable
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")


def setting(name: str, default: T, parse: Callable[[str], T] | None = None) -> T:
    """A variable, read by `parse` or as its default's type. Blank is the same as unset.

    No number among the settings may be negative.
    """
    if not (text := os.environ.get(name, "").strip()):
        return default
    try:
        value = (parse or type(default))(text)  # type: ignore[call-arg]
        if isinstance(value, int | float) and not value >= 0:
            raise ValueError("it must be 0 or more")
    except (ValueError, LookupError) as error:
        raise ImproperlyConfigured(f"{name} cannot be used: {error}") from None
    return value


def positive(text: str) -> float:
    if not (number := float(text)):
        raise ValueError("it must be more than 0")
    return number


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"choose among {', '.join(choices)}")
        return text.lower()

    return parse
