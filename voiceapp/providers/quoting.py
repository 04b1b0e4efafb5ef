"""A service's own words, made fit for staff to read."""

import re
from collections.abc import Iterable

MAX_READ_CHARS = 4000
MAX_QUOTED_CHARS = 300
TELLING_CHARS = 12  # so much of a secret's start is no ordinary word
HIDDEN = "[hidden]"

# A service that refuses a key quotes its two ends, as in "sk-ab***yz".
_ABRIDGED = re.compile(r"(?<![\w-])[\w-]*(?:\*{2,}|\w(?:\.{3}|…)\w)[\w*-]*")


def quoted(words: str, secrets: Iterable[str]) -> str:
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        words = words.replace(secret, HIDDEN)
        words = re.sub(rf"{re.escape(secret[:TELLING_CHARS])}[\w-]*", HIDDEN, words)
    words = _ABRIDGED.sub(HIDDEN, words[:MAX_READ_CHARS])
    return " ".join(words.replace("\0", " ").split())[:MAX_QUOTED_CHARS]
