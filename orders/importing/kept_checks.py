"""An upload's checked orders, kept on disk from its preview so that the file is read only once."""

import hmac
import pickle
from contextlib import suppress
from hashlib import file_digest
from io import BufferedRandom, BufferedReader
from pathlib import Path

from django.utils.crypto import salted_hmac

from orders.importing.imports import Checked
from orders.models import Upload
from orders.store.records import OrderRecord, ShipmentRecord
from orders.store.status_words import meanings

_SEAL_BYTES = 32


def keep(upload: Upload, checked: Checked) -> None:
    with _path(upload).open("w+b") as file:
        file.write(bytes(_SEAL_BYTES))
        pickle.dump(checked, file)
        seal = _seal(upload, file)
        file.seek(0)
        file.write(seal)


def kept(upload: Upload) -> Checked | None:
    """What the latest preview showed. None if it is gone, or a status word has changed since."""
    with suppress(OSError), _path(upload).open("rb") as file:
        if hmac.compare_digest(file.read(_SEAL_BYTES), _seal(upload, file)):
            file.seek(_SEAL_BYTES)
            return pickle.load(file)
    return None


def discard(upload: Upload) -> None:
    if upload.file:
        _path(upload).unlink(missing_ok=True)


def _path(upload: Upload) -> Path:
    """With a space, which no uploaded file's name keeps."""
    return Path(upload.file.path).with_name(f"checked {upload.pk}")


def _seal(upload: Upload, file: BufferedReader | BufferedRandom) -> bytes:
    """A pickle can run code, so only one that this installation wrote is loaded."""
    file.seek(_SEAL_BYTES)
    shapes = (Checked.__match_args__, OrderRecord.__match_args__, ShipmentRecord._fields)
    facts = (upload.file.name, meanings(upload.shop), shapes)
    content = file_digest(file, "sha256").hexdigest()
    return salted_hmac(__name__, f"{facts} {content}", algorithm="sha256").digest()
