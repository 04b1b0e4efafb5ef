"""Model files from the Hugging Face hub, kept in its per-user cache, and their conversions."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from huggingface_hub import hf_hub_download, try_to_load_from_cache


class ModelMissing(Exception):
    """Its text names the model and says how to get it."""


def model_file(repository: str, name: str, *, fetch: bool = False) -> Path:
    """A cached file. Only with `fetch`, which no call may use, is it downloaded, with progress."""
    if isinstance(cached := try_to_load_from_cache(repository, name), str):
        return Path(cached)
    if not fetch:
        raise ModelMissing(f"{repository} is not downloaded yet: run `voiceapp fetch_models`.")
    try:
        return Path(hf_hub_download(repository, name))
    except Exception as error:
        cause = type(error).__name__
        raise ModelMissing(f"{repository}/{name} could not be downloaded ({cause}).") from error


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
