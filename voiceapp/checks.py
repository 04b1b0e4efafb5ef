"""The system check that each listed language has all that the default language has."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks

from tools.language import packs
from voiceapp.calls.agents.clips import SHIPPED


@checks.register(checks.Tags.translation)
def languages_are_complete(**kwargs: Any) -> list[checks.Error]:
    return [
        checks.Error(f"The language {language} lacks {part}.", id="voiceapp.E001")
        for language in packs.languages()
        if language != settings.LANGUAGE_CODE
        for part in _missing_parts(language, settings.LANGUAGE_CODE)
    ]


def _missing_parts(language: str, default: str) -> Iterator[str]:
    files = [settings.LOCALE_PATHS[0] / language / "LC_MESSAGES" / "django.po"]
    for sound in SHIPPED.glob(f"*.{default}.ogg"):
        files.append(sound.with_name(sound.name.replace(f".{default}.", f".{language}.")))
    for model in (packs.FOLDER / default).rglob("*.toml"):
        subject = model.relative_to(packs.FOLDER / default).as_posix().removesuffix(".toml")
        files.append(file := packs.FOLDER / language / f"{subject}.toml")
        keys = _missing_keys(packs.read(language, subject), packs.read(default, subject))
        yield from (f"the key {key} in {file}" for key in keys if file.exists())
    yield from (f"the file {file}" for file in files if not file.exists())


def _missing_keys(table: Any, model: dict[str, Any]) -> Iterator[str]:
    for key, value in model.items():
        if key not in table:
            yield key
        elif isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _missing_keys(table[key], value))
