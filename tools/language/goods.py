"""Whether a phrase names something that a shop sells: "teapot" does, and "flight" does not."""

from functools import cache, lru_cache

import numpy as np

from tools.language import DEFAULT_LANGUAGE, embedding, example_vectors, packs
from tools.language.embedding import Vectors

LEAST_LIKENESS = 0.2
RIDGE = 0.5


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


def listed(key: str, language: str) -> list[str]:
    names = ",".join(written(key, language)).split(",")
    return [name.strip().replace("-", " ") for name in names]


def written(key: str, language: str) -> list[str]:
    """English counts for any language, as its examples do."""
    sources = dict.fromkeys([language, DEFAULT_LANGUAGE])
    return [packs.read(each, f"goods.{key}") for each in sources]
