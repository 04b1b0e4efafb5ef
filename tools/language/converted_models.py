"""Models that are converted once after their download, and kept beside the hub's cache."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from django.conf import settings

from tools.language.model_files import ModelMissing


def converted(repository: str, convert: Callable[[str, Path], None], *, fetch: bool) -> Path:
    """The model's folder. Only with `fetch` is `convert(repository, folder)` called to fill it."""
    folder = settings.MODELS_DIR / f"{repository.replace('/', '--')}-int8"
    if folder.exists():
        return folder
    if not fetch:
        raise ModelMissing(f"{repository} is not downloaded yet: run `voiceapp fetch_models`.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        convert(repository, draft)
        if not folder.exists():  # another process may have been quicker
            draft.rename(folder)
    return folder
