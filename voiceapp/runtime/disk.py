"""Whether the data directory can take more data."""

import os
import resource
import shutil
import tempfile

from django.conf import settings

from voiceapp.runtime.data_directory import DATABASE_FILE

FULL_BELOW_BYTES = 1_000_000


def disk_problem() -> str:
    """Why nothing more can be saved, and how to mend that, or "". It writes one byte."""
    folder = settings.DATA_DIR
    try:
        if shutil.disk_usage(folder).free < FULL_BELOW_BYTES:
            return f"The disk of {folder} is full, so nothing can be saved. Make room on it."
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"\0")  # a quota or a read-only disk shows only here
    except OSError as error:
        return (
            f"{folder} cannot be written to ({error.strerror}). "
            "Give this user the folder and room in it, or set VOICEAPP_DATA_DIR."
        )
    limit, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    if limit != resource.RLIM_INFINITY:
        sizes = map(os.path.getsize, folder.glob(f"{DATABASE_FILE}*"))
        if limit - max(sizes, default=0) < FULL_BELOW_BYTES:
            return f"Files may not grow past {limit} bytes, which is too few. Raise `ulimit -f`."
    return ""
