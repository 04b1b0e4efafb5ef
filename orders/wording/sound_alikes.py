"""An item's name as a recogniser may write it: "my tee pot", "the flower sieve"."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from orders.speech.dates import language
from orders.wording.matters import entries, folded, pattern
from tools.spoken.names import ALL_BUT_SAME, LONG, Names

WORD = re.compile(r"[^\W\d_]{3,}")


def respelt(titles: Sequence[str], text: str) -> str:
    """The text, with the titles' own words in place of those that sound like them."""
    names = _names(tuple(titles), language())
    words, position, pieces = names.words(text), 0, []
    taken: set[int] = set()
    matches = []
    for match in names.find(words):
        if taken.isdisjoint(match.words):
            matches.append(match)
            taken.update(match.words)
    for match in sorted(matches, key=lambda each: each.words.start):
        said = words[match.words.start : match.words.stop]
        start, end = said[0].start, said[-1].end
        is_spelt = all(
            any(names.is_same(word, own) for own in names.words_of[match.name]) for word in said
        )
        if is_spelt or all(word.text in entries("items.talk") for word in said):
            continue
        # A short word must stand where a noun does: "I can't wait" names no weight.
        is_noun = len(said) == len(words) or re.search(
            rf"\b{pattern('items.determiners')}\W*$", folded(text[max(start - 12, 0) : start])
        )
        is_long = sum(len(word.sound) for word in said) >= LONG
        if (match.is_sure and (is_noun or is_long)) or (is_noun and match.distance <= ALL_BUT_SAME):
            pieces += [text[position:start], match.name]
            position = end
    return "".join([*pieces, text[position:]])


@lru_cache(maxsize=256)
def _names(titles: tuple[str, ...], language: str) -> Names:
    """Each word of a title, and each pair of neighbours."""
    words = [WORD.findall(title) for title in titles]
    pairs = [" ".join(pair) for own in words for pair in pairwise(own)]
    return Names([*(word for own in words for word in own), *pairs], language)
