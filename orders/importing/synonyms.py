"""The language packs' synonyms, and how a title or a status word is compared with them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from django.conf import settings

from tools.language import packs

Synonyms = dict[str, tuple[str, int]]  # each known title's field and rank

WITH_TAX = packs.listed("orders.with_tax")
_SMALL_WORDS = packs.words("orders.small_words")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_UNIT = re.compile(r"[(\[]\s*(?:[A-Z]{3}|[€£$])\s*[)\]]")


@cache
def formats() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("formats.toml").read_text(encoding="utf-8"))


@cache
def ranked(section: str) -> dict[str, list[str]]:
    """For each key of a section, every language's synonyms, the preferred first."""
    merged = {}
    for key in packs.read(settings.LANGUAGE_CODE, f"orders.{section}"):
        lists = packs.by_language(f"orders.{section}.{key}").values()
        ranks = [each if each and isinstance(each[0], list) else [each] for each in lists]
        merged[key] = [word for rank in zip_longest(*ranks, fillvalue=[]) for word in chain(*rank)]
    return merged


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.replace("º", "")).casefold()
    return re.findall(r"[^\W\d_]+|\d+", re.sub("[\u0300-\u036f]", "", plain))


@lru_cache(maxsize=20_000)
def title_keys(title: str) -> tuple[str, str]:
    """Its words sorted, and run together: a title is a synonym if either form is the same."""
    found = title_words(title)
    return " ".join(sorted(set(found) - _SMALL_WORDS)), "".join(found)


def title_words(title: str) -> list[str]:
    text = _CAMEL_HUMP.sub(" ", re.sub(r"(?i)\be[-_ ]?mail", "email", title))
    if not any(mark in text for mark in WITH_TAX):
        text = _UNIT.sub("", text)
    return words(text.replace("#", " number ").replace("(s)", "s"))


def title_key(title: str) -> str:
    return title_keys(title)[0]


def looked_up(title: str, synonyms: Synonyms) -> tuple[str, int] | None:
    in_order, run_together = title_keys(title)
    return synonyms.get(in_order) or synonyms.get(run_together)


def spellings(synonyms: list[str]) -> Iterator[str]:
    for synonym in synonyms:
        if slot := re.search(r"\{(\w+)\}", synonym):
            yield from spellings([synonym.replace(slot[0], w) for w in ranked("words")[slot[1]]])
        else:
            yield synonym


@lru_cache(maxsize=1000)
def status_key(word: str) -> str:
    """Without endings for gender and number. WooCommerce's "wc-on-hold" is "onhold"."""
    return "".join(re.sub(r"e*s?$", "", each) for each in words(word) if each != "wc") or word


@cache
def status_words(kind: str) -> dict[str, str]:
    listed = ranked(f"statuses.{kind}")
    return {status_key(word): status for status, words in listed.items() for word in words}


def parcel_state(word: str) -> str:
    return status_words("parcel").get(status_key(word), "")
