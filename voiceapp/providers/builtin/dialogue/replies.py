"""A tool's result, put into words."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from babel.dates import format_date, format_datetime
from babel.numbers import get_decimal_symbol

from tools.definitions.templating import fill
from tools.language.sentences import sentences
from tools.results import Done, Json
from voiceapp.providers.builtin.understanding.phrasebook import Phrasebook, name_in_words

MAX_FIELDS = 8


def from_template(template: str, values: Json, phrasebook: Phrasebook) -> str:
    """It raises KeyError for a placeholder that the values lack."""
    words = fill(template, values, lambda value: _spoken(value, phrasebook))
    return " ".join([_sentence(words), *_what_was_cut(values, phrasebook, template)])


def from_result(result: Done, phrasebook: Phrasebook) -> str:
    """With no template: the result's own summary, or else its fields read out."""
    if result.summary:
        return _sentence(result.summary)
    output = result.json
    fields = {
        name: value
        for name, value in output.items()
        if name not in ("more_results", "facts")
        and name.removesuffix("_total") not in output.keys() - {name}
    }
    values = list(fields.values())
    if not values:
        return phrasebook.say("done")
    if all(value in (None, "", [], {}) for value in values):
        return phrasebook.say("nothing_found")
    if len(values) == 1 and isinstance(values[0], str) and " " in values[0]:
        return _sentence(values[0])
    read = [_sentence(field[0].upper() + field[1:]) for field in _fields(fields, phrasebook)]
    return " ".join([phrasebook.say("found"), *read, *_what_was_cut(output, phrasebook)])


def closing_question(message: str) -> tuple[str, str]:
    """What a message states, and the question that it ends on. Either may be blank."""
    *before, last = sentences(message)
    while before and sum(map(last.count, "”»")) > sum(map(last.count, "“«")):
        last = f"{before.pop()} {last}"  # it quotes several sentences
    return (" ".join(before), last) if last.endswith("?") else (message, "")


def _what_was_cut(
    output: Json, phrasebook: Phrasebook, template: str | None = None
) -> Iterator[str]:
    for name, value in output.items():
        read_out = template is None or (f"{{{name}" in template and f"{name}_total" not in template)
        if isinstance(value, list) and f"{name}_total" in output and read_out:
            yield phrasebook.say("total", count=output[f"{name}_total"])
    if output.get("more_results") is True:
        yield phrasebook.say("more_results")


def _fields(fields: Json, phrasebook: Phrasebook) -> list[str]:
    given = [(name, value) for name, value in fields.items() if value not in (None, "")]
    return [f"{name_in_words(n)}: {_spoken(value, phrasebook)}" for n, value in given[:MAX_FIELDS]]


def _spoken(value: Any, phrasebook: Phrasebook) -> str:
    match value:
        case bool():
            return phrasebook.say("yes" if value else "no").lower()
        case float():
            return f"{value:.15g}".replace(".", get_decimal_symbol(phrasebook.language))
        case None | []:
            return phrasebook.say("none").lower()
        case [dict(), *_]:
            return "; ".join(_spoken(item, phrasebook) for item in value)
        case list():
            return phrasebook.listed(_spoken(item, phrasebook) for item in value)
        case dict():
            return ", ".join(_fields(value, phrasebook))
        case str() if re.fullmatch(r"[a-z]+(_[a-z]+)+", value):
            return name_in_words(value)
        case str() if re.match(r"\d{4}-\d\d-\d\d", value):
            with suppress(ValueError):
                if len(value) == len("2000-01-01"):
                    return format_date(date.fromisoformat(value), "d MMMM y", phrasebook.language)
                moment = datetime.fromisoformat(value)
                return format_datetime(moment, "d MMMM y, H:mm", locale=phrasebook.language)
    return str(value)


def _sentence(text: str) -> str:
    text = text.strip()
    return f"{text}." if text[-1:].isalnum() else text
