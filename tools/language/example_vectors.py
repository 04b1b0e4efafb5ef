"""The vectors of example sentences, kept on disk: a thousand take seconds, and seldom change."""

import hashlib
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from django.conf import settings

from tools.language import embedding
from tools.language.embedding import Vectors


def embedded(texts: list[str], language: str) -> Vectors:
    key = hashlib.sha256("\n".join([embedding.model_id(language), *texts]).encode()).hexdigest()
    path = _folder() / f"{key}.npy"
    if (kept := _read(path)) is not None and len(kept) == len(texts):
        return kept
    vectors = embedding.embed(texts, language)
    with suppress(OSError):  # the models may be on a read-only volume
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            np.save(draft, vectors)
        Path(draft.name).replace(path)
    return vectors


def damaged() -> list[Path]:
    return [path for path in sorted(_folder().glob("*.npy")) if _read(path) is None]


def _read(path: Path) -> Vectors | None:
    """None unless it holds unit vectors, which hardly any damage leaves them."""
    with suppress(Exception), np.errstate(all="ignore"):  # a bad header raises any of many errors
        vectors = np.load(path)
        if np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4):
            return vectors.reshape(len(vectors), embedding.DIMENSIONS)
    return None


def _folder() -> Path:
    return settings.MODELS_DIR / "examples"
