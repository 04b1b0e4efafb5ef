"""Other projects to measure against, each in a virtual environment of its own."""

import os
import subprocess
import venv
from pathlib import Path

from platformdirs import user_cache_path


def python_with(name, requirements):
    """The first use installs them: in the user's cache, or in the folder that PEER_VENV names."""
    folder = Path(os.environ.get("PEER_VENV") or user_cache_path("voiceapp") / name)
    python, ready = folder / "bin" / "python", folder / f"{name}-ready"
    if not ready.exists():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        ready.touch()
    return python
