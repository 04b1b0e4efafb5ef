"""What a server's own sentences say of a change."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from tools.kinds.reasons import wording
from tools.language.sentences import sentences

MOST_CHARS = 1000
_PROSE = re.compile(r"(?=(.*? [a-z\xe0-\xff]){2})[^\W\d_]", re.S)


def is_prose(value: Any) -> bool:
    """Rather than a name, a title, a code or an address."""
    return isinstance(value, str) and bool(_PROSE.match(value[:200]))


def prose_refuses(text: Any, is_purpose: Callable[[str], bool]) -> bool | None:
    """True for a refusal, False for a doubt, and None for neither.

    "Nothing was refunded" refuses if the tool is for refunds. Otherwise it may be an aside, and
    counts only if nothing before it reports a success.
    """
    if not isinstance(text, str):
        return None
    text = text[:MOST_CHARS].replace("’", "'")
    first = next(iter(sentences(text)), "")
    if wording("refusal").search(first):
        return True
    denials = [
        denial
        for denial in _denial().finditer(text)
        if not wording("done", "undone").search(text, 0, denial.start())
        or (is_purpose(denial["what"].lower()) and denial["what"] not in text[: denial.start()])
    ]
    if any(is_purpose(denial["what"].lower()) for denial in denials):
        return True
    return False if denials or wording("doubt").search(first) else None


@cache
def _denial() -> re.Pattern[str]:
    negation, outcome = wording("negation").pattern, wording("done", "undone").pattern
    return re.compile(f"{negation} (?P<what>{outcome})", re.I)
