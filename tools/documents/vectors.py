"""The vectors of questions and sentences, kept for a while."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from tools.language import embedding
from tools.language.embedding import Vectors
from tools.language.model_files import ModelMissing

KEPT_VECTORS = 8192  # a turn asks `knows` and then searches, and is compared with every lesson


def vector_of(text: str, language: str) -> Vectors:
    """All zeros until the embedder is downloaded."""
    with suppress(ModelMissing):
        return _embedded(text, language)
    return np.zeros(embedding.DIMENSIONS, dtype=np.float32)


@lru_cache(maxsize=KEPT_VECTORS)
def _embedded(text: str, language: str) -> Vectors:
    return embedding.embed([text], language)[0]
