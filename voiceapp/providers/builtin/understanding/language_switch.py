"""Hearing that the caller wants another language, whichever language they ask in."""

import re
from collections.abc import Sequence
from functools import cache

from babel import Locale
from django.conf import settings

from tools.spoken import plain
from voiceapp.providers.builtin.understanding.phrasebook import phrasebook_for


def language_asked_for(text: str, spoken: Sequence[str]) -> str:
    """The code of the language, which need not be one of those `spoken`, or ""."""
    words = plain(text, "en")
    for language, _ in settings.LANGUAGES:
        for match in _request(language).finditer(words):
            if named := _codes().get(match["after_verb"] or match["alone"]):
                before = " ".join(words[: match.end()].split()[-4:])
                if not re.search(r"\b(?:dont|not|cant|pas)\b", before):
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
        rf"{speak}(?: vous| {negation}|(?: \w+){{0,3}} {to})? (?P<after_verb>{names})\b"
        rf"|^(?:\w+ )??(?:{to} )?(?P<alone>{names})(?: {please.replace(chr(39), '')})?$"
    )


@cache
def _codes() -> dict[str, str]:
    """Each language by its name in each of ours."""
    return {
        plain(name, "en"): code
        for language, _ in settings.LANGUAGES
        for code, name in Locale(language).languages.items()
        if len(code) == 2
    }
