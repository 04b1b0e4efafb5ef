"""Model files from the Hugging Face hub, kept in its per-user cache, and their conversions."""

import logging
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import ParamSpec

from django.conf import settings
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from tools.language import model_damage

logger = logging.getLogger(__name__)
P = ParamSpec("P")

VOICES = "rhasspy/piper-voices"
VOICE_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<speaker>\w+)-(?P<size>\w+)")
# What was tested. Any other model that an installer names is taken at its latest revision.
REVISIONS = {
    "openai/whisper-base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    VOICES: "787e2bde51f316fdd6727dbe37b765f37c766413",
}


class ModelMissing(Exception):
    """Its text names the model and says how to get it."""


class ModelDamaged(ModelMissing):
    """Fetching the model again replaces the file."""


def model_file(repository: str, name: str, *, fetch: bool = False) -> Path:
    """A cached file. Only with `fetch`, which no call may use, is it downloaded, with progress.

    `fetch` also checks the file, and replaces a damaged one.
    """
    path = _cached(repository, name)
    if not fetch:
        return _usable(path, repository)
    damage = model_damage.check(path) if path else ""
    if path and not damage:
        return path
    pinned = REVISIONS.get(repository, "main")
    # A voice may be newer than the pinned revision of their collection.
    for revision in [pinned, "main"] if repository == VOICES else [pinned]:
        try:
            hf_hub_download(repository, name, revision=revision, force_download=bool(damage))
        except Exception as error:
            cause = type(error).__name__
        else:
            if damage:
                logger.warning("%s was damaged, and has been downloaded again.", path)
            return _usable(_cached(repository, name), repository)
    raise ModelMissing(f"{damage} {repository}/{name} could not be downloaded ({cause}).".strip())


def converted(repository: str, convert: Callable[[str, Path], None], *, fetch: bool) -> Path:
    """The model's folder. Only with `fetch` is `convert(repository, folder)` called to fill it."""
    folder = settings.MODELS_DIR / f"{repository.replace('/', '--')}-int8"
    if not fetch:
        return _usable(folder, repository)
    damage = model_damage.check(folder) if folder.exists() else ""
    if damage or not folder.exists():
        try:
            _convert_into(folder, lambda draft: convert(repository, draft), replace=bool(damage))
        except (ModelMissing, OSError) as error:
            raise ModelMissing(f"{damage} {repository} is not converted: {error}".strip()) from None
    if damage:
        logger.warning("%s was damaged, and has been converted again.", folder)
    return folder


@contextmanager
def loading(path: Path) -> Iterator[Path]:
    """Check the path, and blame it for whatever the block then raises."""
    if damage := model_damage.check(path):
        raise ModelDamaged(damage)
    try:
        yield path
    except Exception as error:  # each runtime has its own, and some raise Exception itself
        raise ModelDamaged(model_damage.blame(path, error)) from error


def mending(fetch_and_load: Callable[P, None]) -> Callable[P, None]:
    """Some damage shows only on loading, so fetch again for as long as that finds more."""

    @wraps(fetch_and_load)
    def repeat(*args: P.args, **kwargs: P.kwargs) -> None:
        found = set()
        while True:
            try:
                return fetch_and_load(*args, **kwargs)
            except ModelDamaged as error:
                if str(error) in found:
                    raise
                found.add(str(error))

    return repeat


def _cached(repository: str, name: str) -> Path | None:
    for revision in (REVISIONS.get(repository), "main"):
        if isinstance(found := try_to_load_from_cache(repository, name, revision=revision), str):
            return Path(found)
    return None


def _usable(path: Path | None, repository: str) -> Path:
    if not (path and path.exists()):
        raise ModelMissing(f"{repository} is not downloaded yet: run `voiceapp fetch_models`.")
    if damage := model_damage.known(path):
        raise ModelDamaged(damage)
    return path


def _convert_into(folder: Path, convert: Callable[[Path], None], *, replace: bool) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        convert(draft)
        model_damage.record_checksums(draft)
        if replace:
            with suppress(FileNotFoundError):
                folder.rename(Path(scratch, "damaged"))
        if not folder.exists():  # another process may have been quicker
            draft.rename(folder)
