"""The table of synonyms, and how a title or a status word is compared with it."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

_SMALL_WORDS = frozenset({"de", "du", "des", "d", "la", "l", "of", "the", "et", "and", "s"})
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_UNIT = re.compile(r"[(\[]\s*(?:[A-Z]{3}|[€£$])\s*[)\]]")


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("synonyms.toml").read_text(encoding="utf-8"))


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.replace("º", "")).casefold()
    return re.findall(r"[^\W\d_]+|\d+", re.sub("[\u0300-\u036f]", "", plain))


@lru_cache(maxsize=20_000)
def title_keys(title: str) -> tuple[str, str]:
    """Its words sorted, and run together: a title is a synonym if either form is the same."""
    text = _CAMEL_HUMP.sub(" ", re.sub(r"(?i)\be[-_ ]?mail", "email", title))
    if "TTC" not in text:
        text = _UNIT.sub("", text)
    found = words(text.replace("#", " number ").replace("(s)", "s"))
    return " ".join(sorted(set(found) - _SMALL_WORDS)), "".join(found)


def title_key(title: str) -> str:
    return title_keys(title)[0]


def spellings(synonyms: list[str]) -> Iterator[str]:
    for synonym in synonyms:
        if slot := re.search(r"\{(\w+)\}", synonym):
            yield from spellings([synonym.replace(slot[0], w) for w in table()["words"][slot[1]]])
        else:
            yield synonym


@lru_cache(maxsize=1000)
def status_key(word: str) -> str:
    """ "Expédiées" is "expedi", and WooCommerce's "wc-on-hold" is "onhold"."""
    return "".join(re.sub(r"e*s?$", "", each) for each in words(word) if each != "wc") or word


@cache
def status_words(kind: str) -> dict[str, str]:
    listed = table()["statuses"][kind]
    return {status_key(word): status for status, words in listed.items() for word in words}
