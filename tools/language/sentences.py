"""Plain text, as documents and search results need it: sentences and titles."""

import re
import textwrap
from pathlib import PurePath

from tools.language import packs

MAX_SPOKEN_CHARS = 320
STOPS = (".", "!", "?", "…", '."', ".”", ".)", "»")
# A stop ends a sentence when a capital or a figure follows, unless it ends an abbreviation.
_IN_FULL = "".join(rf"(?<!\b{each}\.)" for each in packs.listed("search.abbreviations"))
_NO_INITIAL = r"(?<!(?<![\w'’])[A-Za-z]\.)"  # the end of "my daughter's." is none
_SENTENCE_END = re.compile(rf"(?<=[.!?…]){_NO_INITIAL}{_IN_FULL}\s+(?=[\"“«(]?[A-ZÀ-Ý\d])")


def sentences(text: str) -> list[str]:
    return [each for each in _SENTENCE_END.split(" ".join(text.split())) if each]


def last_question(text: str) -> str:
    return next((each for each in reversed(sentences(text)) if each.endswith("?")), text)


def opening(text: str) -> str:
    """The first sentence or two: as much as a caller will listen to."""
    first, *others = sentences(text) or [""]
    if others and len(first) + len(others[0]) < MAX_SPOKEN_CHARS:
        return f"{first} {others[0]}"
    return textwrap.shorten(first, 2 * MAX_SPOKEN_CHARS, placeholder="…")


def title_of(file_name: str) -> str:
    """A file's name as it would be said: `return_policy.pdf` is `return policy`."""
    return re.sub(r"[\s_.-]+", " ", PurePath(file_name).stem).strip() or file_name
