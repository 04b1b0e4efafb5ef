"""Reads the language packs: a folder for each language, with a TOML file for each subject.

A path such as "spoken.codes.apologies" names a file, then keys in it. A list is written as an
array, or as a string of words with spaces between. Callers mix languages and files come in any,
so most lists are used as the union over `settings.LANGUAGES`.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

FOLDER = Path(__file__).parent


def languages() -> list[str]:
    return [code for code, _name in settings.LANGUAGES]


def supported(tag: str) -> str:
    """The listed language of a tag that may have a region, or else the default."""
    return next(filter(tag.lower().startswith, languages()), settings.LANGUAGE_CODE)


def read(language: str, path: str) -> Any:
    """One language's value. What is missing is empty, so that the system check gets to run."""
    subject, *keys = path.split(".")
    value = _load(FOLDER, language, subject)
    for key in keys:
        value = value.get(key, {})
    return value


def by_language(path: str) -> dict[str, Any]:
    return {language: read(language, path) for language in languages()}


def listed(path: str) -> list[Any]:
    """Every language's list, one after another."""
    return [item for each in by_language(path).values() for item in _items(each)]


def words(path: str) -> frozenset[str]:
    return frozenset(listed(path))


def words_by_language(path: str) -> dict[str, frozenset[str]]:
    return {language: frozenset(_items(each)) for language, each in by_language(path).items()}


def pattern(path: str) -> str:
    """A regular expression for any of the listed ones."""
    return f"(?:{'|'.join(listed(path)) or '(?!)'})"


def meanings(path: str) -> dict[str, str]:
    """For a table of lists: the key that each word is listed under."""
    tables = by_language(path).values()
    return {word: key for table in tables for key in table for word in _items(table[key])}


def _items(written: str | list[Any]) -> list[Any]:
    return written.split() if isinstance(written, str) else written


@cache
def _load(folder: Path, language: str, subject: str) -> dict[str, Any]:
    file = folder / language / f"{subject}.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.exists() else {}
