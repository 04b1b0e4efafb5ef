"""The ready-made tools of this release: their settings, joined to each language's wording."""

import tomllib
from pathlib import Path

from tools.language import packs
from tools.registry import Json

SETTINGS = Path(__file__).with_name("tools.toml")
ON_REQUEST = {"track_parcel"}  # see `carrier`
USUAL_WORDING = {"reply": "{summary}"}


def shipped_tools() -> dict[str, Json]:
    """The fields of each tool's config, by its name."""
    tools = tomllib.loads(SETTINGS.read_text("utf-8"))
    for name, fields in tools.items():
        for language, wording in packs.by_language(f"tools/{name}").items():
            for field, words in (USUAL_WORDING | wording).items():
                fields.setdefault(field, {})[language] = words
    return dict(sorted(tools.items()))
