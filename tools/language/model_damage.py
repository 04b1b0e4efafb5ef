"""Finding damaged model files: by checksum where there is one, and else by failing to load them.

What was found is remembered until the file changes, so that a call can ask without reading it.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from safetensors import SafetensorError, safe_open

CHECKSUMS = "checksums.json"  # in the folder of a converted model

_verdicts: dict[tuple[object, ...], str] = {}  # by `_version`. A sound file's is ""


def known(path: Path) -> str:
    """What is known to be wrong with a file or a converted model's folder, or ""."""
    return _verdicts.get(_version(path), "")


def check(path: Path) -> str:
    """The same, after reading all of it."""
    if (version := _version(path)) not in _verdicts:
        damaged = next(_damaged_in(path), None)
        _verdicts[version] = _describe(damaged) if damaged else ""
    return _verdicts[version]


def blame(path: Path, error: Exception) -> str:
    """Remember that it could not be loaded."""
    cause = str(error).partition("\n")[0]
    damage = _verdicts[_version(path)] = _describe(path, f" ({cause})")
    return damage


def record_checksums(folder: Path) -> None:
    checksums = {file.name: _sha256(file) for file in folder.iterdir()}
    (folder / CHECKSUMS).write_text(json.dumps(checksums))


def _damaged_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        if not _is_sound(path, path.readlink().name if path.is_symlink() else ""):
            yield path
    elif not (listing := path / CHECKSUMS).exists():  # the first release recorded none
        yield from (file for file in sorted(path.iterdir()) if not _is_sound(file))
    elif not _is_sound(listing):
        yield listing
    else:
        checksums = json.loads(listing.read_bytes())
        yield from (
            path / name for name in checksums if not _is_sound(path / name, checksums[name])
        )


def _is_sound(file: Path, checksum: str = "") -> bool:
    """The hub's cache links to a large file by its SHA-256, and to a small one by git's hash."""
    try:
        if re.fullmatch("[0-9a-f]{64}", checksum):
            return _sha256(file) == checksum
        if re.fullmatch("[0-9a-f]{40}", checksum):
            content = file.read_bytes()
            return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() == checksum
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        elif file.suffix == ".safetensors":
            safe_open(file, "numpy")
    except (OSError, ValueError, SafetensorError):
        return False
    return True


def _sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _version(path: Path) -> tuple[object, ...]:
    stats = map(Path.stat, sorted(path.iterdir()) if path.is_dir() else [path])
    return path, *((each.st_ino, each.st_size, each.st_mtime_ns) for each in stats)


def _describe(path: Path, cause: str = "") -> str:
    return f"{path} is damaged{cause}: run `voiceapp fetch_models`."
