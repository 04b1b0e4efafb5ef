"""The reason that a reply gives for saying no, and whether a caller may hear it."""

import re
from collections.abc import Iterator
from functools import cache
from http import HTTPStatus
from typing import Any

from tools.language import packs
from tools.spoken.words import fold

MAX_SPOKEN_CHARS = 200
ERROR = re.compile(r"\w*errors|err(or)?(message|msg|code|detail|description|text)?s?|fault")
# The most telling first.
MESSAGES = ("detail", "details", "reason", "message", "messages", "msg", "summary")
_IN_AN_ERROR = (*MESSAGES, "description", "text", "title")
_USUAL_NAMES = packs.meanings("replies.fields")
_PLAIN = re.compile(r"(?:[^\W_]|[ ,.'’!?:;%€$£()/&#«»“”\"–—-])+")
_CODE = re.compile(
    r"[^\W\d]{2}\.[^\W\d]|\w\(|::|\B/\w|//"  # a host, a call, a path
    r"|[a-z]{2}[A-Z][a-z]|(?:\d[ .-]?){11}|\d+\.\d+\.\d+\.\d"  # camelCase, a card, an address
    r"|[\w-]{24}|\b(?=[^\W\d]*\d)\w{12}"  # a key
)
_STATUS_PHRASES = {status.phrase.lower() for status in HTTPStatus}


def folded(name: Any) -> str:
    """`userErrors` and `user_errors` are one name."""
    return re.sub(r"[_-]", "", fold(str(name)))


def field_names(value: dict[str, Any]) -> dict[str, str]:
    """Each name as it is written, by the one we know it by: `Statut` by "status"."""
    names = {folded(name): name for name in value}
    for name in list(names):
        if (usual := _USUAL_NAMES.get(name, name)) not in names:
            names[usual] = names.pop(name)
    return names


def fields_of(value: dict[str, Any]) -> dict[str, Any]:
    return {name: value[written] for name, written in field_names(value).items()}


@cache
def wording(*keys: str) -> re.Pattern[str]:
    """Any language's words under these keys of replies.toml."""
    words = "|".join(packs.pattern(f"replies.{key}") for key in keys)
    return re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.I)


def reasons_in(reply: Any) -> list[str]:
    """Every text that explains, the most particular first."""
    return list(dict.fromkeys(text.strip() for text in _reasons(reply) if text.strip()))


def fit_to_say(reasons: list[str]) -> str:
    """The first that is a short plain sentence, or ""."""
    for reason in reasons:
        text = re.sub(r"(?i)^(error|erreur) ?: *", "", re.sub(r"[\xa0\u202f]", " ", reason))
        if (
            len(text) <= MAX_SPOKEN_CHARS
            and _PLAIN.fullmatch(text)
            and len(re.findall(r"[^\W\d]{2,}\S*", text)) > 1
            and text.rstrip(".").lower() not in _STATUS_PHRASES
            and not (_CODE.search(text) or wording("technical").search(text))
        ):
            return text[0].upper() + text[1:] + ("" if text[-1] in ".!?" else ".")
    return ""


def _reasons(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _reasons(item)
    elif isinstance(value, dict):
        fields = fields_of(value)
        for name in filter(ERROR.fullmatch, list(fields)):
            yield from _texts(fields.pop(name))
        for name, field in fields.items():
            if isinstance(field, dict) and name not in MESSAGES:
                yield from _reasons(field)
        # Outside a problem document, a title is a product's.
        is_problem = "detail" in fields or "type" in fields or type(fields.get("status")) is int
        for name in _IN_AN_ERROR if is_problem else MESSAGES:
            yield from _texts(fields.get(name))
        yield from (field for name, field in fields.items() if _explains(name, field))


def _explains(name: str, field: Any) -> bool:
    return isinstance(field, str) and (name == "result" or name.endswith(("reason", "message")))


def _texts(value: Any) -> Iterator[str]:
    """All the texts of an error, its messages first."""
    if isinstance(value, dict):
        fields = fields_of(value)
        value = [*(fields.pop(name, None) for name in _IN_AN_ERROR), *fields.values()]
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, str):
        yield value
