import os
import shutil
import subprocess
import tarfile
import tempfile

import pytest


def packaged_file(package, name, path):
    """`path`, with that file of an npm package put there if it is missing. No script is run."""
    if not path.exists():
        if not shutil.which("npm"):
            pytest.skip(f"{name} comes in the npm package {package}: install npm.")
        with tempfile.TemporaryDirectory() as folder:
            command = ["npm", "pack", "--silent", package]
            archive = subprocess.check_output(command, cwd=folder, text=True).strip()
            with tarfile.open(f"{folder}/{archive}") as files:
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = path.with_suffix(f".{os.getpid()}")  # no reader may find half of it
                draft.write_bytes(files.extractfile(f"package/{name}").read())
                draft.replace(path)
    return path
