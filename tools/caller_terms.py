"""Words that one caller is likely to say, such as the items of their orders, for the recogniser."""

from collections.abc import Callable, Iterable

from tools.registry import ToolContext

Source = Callable[[ToolContext], Iterable[str]]

_sources: list[Source] = []


def source(function: Source) -> Source:
    """Register a function that gives terms, the likeliest first.

    A recogniser may write them into the caller's turn, so they must be things that this caller may
    hear about, and never a proof.
    """
    _sources.append(function)
    return function


def of(context: ToolContext) -> list[str]:
    """It queries the database."""
    return list(dict.fromkeys(term for each in _sources for term in each(context)))
