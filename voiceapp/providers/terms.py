"""The words that a recogniser is told to expect, ranked, since each takes only so many."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from tools.definitions.spec import ToolSpec
from voiceapp.providers.base import Setup

# A recogniser may give a hint back, and such a word would pass for an order's number or a proof.
CODE = re.compile(r"\S*(?:\d\S*\d\S*\d|@)\S*")
DETAILS = re.compile(r"\s[-–—/|]\s|[,;(\[<]")  # "Blue teapot - 1.2 l (boxed)"
MAX_TERM_CHARS = 50


def ranked(setup: Setup, tools: Iterable[ToolSpec] | None = None) -> list[str]:
    """The agent's key terms, the caller's own and the choices of `tools` (by default, all).

    They take turns, as do the parameters, so that a long list leaves room for the others.
    """
    tools = setup.tools if tools is None else tools
    lists = [choices for tool in tools for choices in tool.spoken_choices().values()]
    titles = (DETAILS.split(title)[0] for title in setup.caller_terms)
    return _in_turn([setup.key_terms, sayable(titles), *map(sayable, lists)])


def sayable(names: Iterable[object]) -> list[str]:
    """Those that add a word to the ones before: after "soy milk" and "lots", not "lots of milk"."""
    return list(_with_new_words(_term(str(name)) for name in names))


def _term(name: str) -> str:
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", CODE.sub("", name)).split()
    while len(" ".join(words)) > MAX_TERM_CHARS:
        words.pop()
    return " ".join(words)


def _with_new_words(terms: Iterable[str]) -> Iterator[str]:
    known: set[str] = set()
    for term in terms:
        words = set(re.findall(r"\w+", term.casefold()))
        if words - known and any(map(str.isalpha, term)):
            yield term
            known |= words


def _in_turn(lists: Sequence[Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists)))))
