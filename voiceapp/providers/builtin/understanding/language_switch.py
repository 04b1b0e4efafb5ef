"""Hearing that the caller wants another language, whichever language they ask in."""

import re
from collections.abc import Sequence
from functools import cache

from babel import Locale
from django.conf import settings

from tools.language import packs
from tools.spoken import plain
from tools.spoken.words import fold
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for

CANNOT = packs.words("wording.switching.cannot")
YOU = packs.pattern("wording.switching.you")
AFTER_THE_NAME = packs.pattern("wording.switching.after_the_name")
TELLING_WORDS = packs.words_by_language("wording.switching.telling_words")


def asked_for(text: str, spoken: Sequence[str]) -> tuple[str, str]:
    """The language, which need not be one of those `spoken`, or ""; and the other clauses."""
    clauses = re.split(r"(?<=[,.;:!?])\s+", text)
    for at, clause in enumerate(clauses):
        if language := _named_in(plain(clause, settings.LANGUAGE_CODE), spoken):
            return language, " ".join([*clauses[:at], *clauses[at + 1 :]])
    return "", text


def spoken_in(text: str, language: str) -> str:
    """Another of our languages that the whole turn is in, or ""."""
    words = set(map(fold, re.findall(r"[^\W\d]+", text)))
    counts = {code: len(words & telling) for code, telling in TELLING_WORDS.items()}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= 2 + 2 * counts[language] else ""


def _named_in(words: str, spoken: Sequence[str]) -> str:
    for language in packs.languages():
        for match in _request(language).finditer(words):
            if named := _codes().get(match["after_verb"] or match["alone"]):
                if CANNOT.isdisjoint(words[: match.end()].split()[-4:]):
                    return named
                return next((other for other in spoken if other != named), "")
    return ""


def name_of(code: str, language: str) -> str:
    return Locale(language).languages[code]


@cache
def _request(language: str) -> re.Pattern[str]:
    speak, to, negation, please = (
        phrasebook_for(language).patterns[name].pattern
        for name in ("speak", "in_language", "negation", "sign_off")
    )
    names = "|".join(_codes())
    return re.compile(
        rf"{speak}(?: {YOU}| {negation}|(?: \w+){{0,3}} {to})? (?P<after_verb>{names})"
        rf"(?=$| {AFTER_THE_NAME}\b)"
        rf"|^(?:\w+ )??(?:{to} )?(?P<alone>{names})(?: {please.replace(chr(39), '')})?$"
    )


@cache
def _codes() -> dict[str, str]:
    """Each language by its name in each of ours."""
    return {
        plain(name, settings.LANGUAGE_CODE): code
        for language in packs.languages()
        for code, name in Locale(language).languages.items()
        if len(code) == 2
    }
