"""Whether a phrase names something that a shop sells: "teapot" does, and "flight" does not."""

import re
from functools import cache, lru_cache
from itertools import pairwise, takewhile

import numpy as np

from tools.language import DEFAULT_LANGUAGE, embedding, example_vectors, packs
from tools.language.embedding import Vectors

LEAST_LIKENESS = 0.2
MOST_WORDS = 3  # in a product's name
MOST_NAMES = 3  # looked for in a turn, since each costs an embedding
RIDGE = 0.5


def spoken_of(text: str, language: str, least: float = LEAST_LIKENESS) -> str:
    """The first product that follows "my", "the" or the like. It may raise `ModelMissing`."""
    definite = packs.read(language, "values.names.definite").split()
    common = {*definite, *packs.read(language, "search.common_words").split()}
    words = re.findall(r"[^\W\d_]+|\S", re.sub("['’]", " ", text.lower()))
    others = listed("others", language)
    before_a_verb = packs.read(language, "values.names.before_a_verb").split()
    pairs = enumerate(pairwise(["", *words]), 1)
    starts = [at for at, (last, word) in pairs if word in definite and last not in before_a_verb]
    for start in starts[:MOST_NAMES]:
        run = takewhile(lambda word: word.isalpha() and word not in common, words[start:])
        name = list(run)[:MOST_WORDS]
        # "My drone arrived" has a verb after its name, but "my screen name" is no screen.
        while name and likeness(" ".join(name), language) < least:
            name = [] if name[-1] in others else name[:-1]
        if name:
            return " ".join(name)
    return ""


@lru_cache(maxsize=4096)
def likeness(phrase: str, language: str) -> float:
    """About 1 for a product, and -1 for anything else. It may raise `ModelMissing`."""
    direction, offset = fitted(language)
    return float(embedding.embed([phrase], language)[0] @ direction + offset)


@cache
def fitted(language: str) -> tuple[Vectors, float]:
    """Ridge regression on the embeddings of the packs' two lists."""
    goods, others = listed("goods", language), listed("others", language)
    vectors = example_vectors.embedded(goods + others, language)
    centre = vectors.mean(axis=0)
    vectors = vectors - centre
    targets = np.repeat([1.0, -1.0], [len(goods), len(others)])
    spread = vectors.T @ vectors + RIDGE * np.eye(embedding.DIMENSIONS)
    direction = np.linalg.solve(spread, vectors.T @ targets).astype(np.float32)
    return direction, float(-centre @ direction)


@cache
def listed(key: str, language: str) -> list[str]:
    names = ",".join(written(key, language)).split(",")
    return [name.strip().replace("-", " ") for name in names]


def written(key: str, language: str) -> list[str]:
    """English counts for any language, as its examples do."""
    sources = dict.fromkeys([language, DEFAULT_LANGUAGE])
    return [packs.read(each, f"goods.{key}") for each in sources]
