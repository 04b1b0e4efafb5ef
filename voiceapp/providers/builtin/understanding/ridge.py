"""The linear solve that trains the classifier, whose answer is kept on disk.

Thousands of examples take seconds and a matrix of their number squared, and they seldom change.
"""

import hashlib
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings

from tools.language.embedding import Vectors

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MEANING_SHARE = 0.7
SHARPNESS = 1.3
RIDGE = 0.08
BLOCK_ROWS = 256
KEPT_FILES = 64  # of a megabyte or so: one for each set of tools in each language


def by_meaning(meanings: Vectors, others: Vectors) -> Vectors:
    """The share of the kernel that compares embeddings. The rest compares n-grams."""
    return np.float32(MEANING_SHARE) * np.exp(SHARPNESS * (meanings @ others.T - 1))


def weights_for(meanings: Vectors, grams: "csr_array", targets: Vectors) -> Vectors:
    """How much each example counts towards each label."""
    key = hashlib.sha256(repr((MEANING_SHARE, SHARPNESS, RIDGE)).encode())
    for part in (meanings, grams.data, grams.indices, grams.indptr, targets):
        key.update(part.tobytes())
    path = settings.MODELS_DIR / "weights" / f"{key.hexdigest()}.npz"
    # The archive's checksum finds damage, which raises any of many errors.
    with suppress(Exception), path.open("rb") as file, np.load(file) as kept:
        return kept["weights"]
    weights = _solved(meanings, grams, targets)
    with suppress(OSError):  # the models may be on a read-only volume
        _keep(weights, path)
    return weights


def _solved(meanings: Vectors, grams: "csr_array", targets: Vectors) -> Vectors:
    """One triangle of the kernel is filled, a block at a time, and factorised where it lies."""
    from scipy.linalg import cho_factor, cho_solve

    kernel = np.zeros((len(meanings), len(meanings)), dtype=np.float32)
    for start in range(0, len(meanings), BLOCK_ROWS):
        end = start + BLOCK_ROWS
        by_spelling = grams[:end] @ np.ascontiguousarray(grams[start:end].toarray().T)
        kernel[start:end, :end] = by_meaning(meanings[start:end], meanings[:end])
        kernel[start:end, :end] += (1 - MEANING_SHARE) * by_spelling.T
    kernel[np.diag_indices_from(kernel)] += RIDGE
    factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
    return np.ascontiguousarray(cho_solve(factor, targets, check_finite=False))


def _keep(weights: Vectors, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        np.savez(draft, weights=weights)
    Path(draft.name).replace(path)
    for old in sorted(path.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-KEPT_FILES]:
        old.unlink()
