"""The ready-made tools of this release."""

import tomllib
from pathlib import Path

from tools.registry import Json

HERE = Path(__file__).parent


def shipped_tools() -> dict[str, Json]:
    """The fields of each tool's config, by its name."""
    paths = sorted(HERE.glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}
