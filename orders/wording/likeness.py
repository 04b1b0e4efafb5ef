"""The item that a caller calls by another name: "the mic", "my trainers", or in translation."""

import re
from collections.abc import Sequence

import numpy as np

from orders.speech.dates import language
from tools.language import embedding, goods
from tools.language.model_files import ModelMissing
from tools.spoken import plain

# Cosines of the name with a title, and its lead over the next. The item is read back in any case.
ALIKE = 0.4
LEAD = 0.12
SURELY_GOODS = 0.45  # "my things" and "my gift" score less


def nearest(titles: Sequence[str], name: str) -> list[str]:
    """The one title that clearly means the same, or none."""
    try:
        said, *vectors = embedding.embed([name, *titles], language())
    except ModelMissing:
        return []
    scores = sorted(((float(np.dot(said, v)), t) for v, t in zip(vectors, titles, strict=True)))
    (second, _), (best, title) = [(0.0, ""), (0.0, ""), *scores][-2:]
    return [title] if best >= max(ALIKE, second + LEAD) else []


def unlisted(titles: Sequence[str], words: str) -> str:
    """The product that the words speak of, if no title is like it."""
    try:
        name = goods.spoken_of(words, language(), SURELY_GOODS) if titles else ""
        if not name or re.search(r"\d", plain(name, language())):  # "my order three seven"
            return ""
        said, *vectors = embedding.embed([name, *titles], language())
    except ModelMissing:
        return ""
    return "" if max(np.dot(vectors, said)) >= ALIKE else name
