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


@cache
def read(language: str, path: str) -> Any:
    """One language's value. What is missing is empty, so that the system check gets to run."""
    parent, _, key = path.rpartition(".")
    if parent:
        return read(language, parent).get(key, {})
    file = FOLDER / language / f"{path}.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.exists() else {}


def by_language(path: str) -> dict[str, Any]:
    return {language: read(language, path) for language in languages()}


def listed(path: str) -> list[Any]:
    """Every language's list, one after another."""
    lists = by_language(path).values()
    return [item for each in lists for item in (each.split() if isinstance(each, str) else each)]


def words(path: str) -> frozenset[str]:
    return frozenset(listed(path))


def pattern(path: str) -> str:
    """A regular expression for any of the listed ones."""
    return f"(?:{'|'.join(listed(path))})"


def meanings(path: str) -> dict[str, str]:
    """For a table of lists: the key that each word is listed under."""
    keys = read(settings.LANGUAGE_CODE, path)
    return {word: key for key in keys for word in listed(f"{path}.{key}")}
