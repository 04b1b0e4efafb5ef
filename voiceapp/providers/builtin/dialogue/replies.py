"""A tool's output, put into words."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from babel.dates import format_date, format_datetime
from babel.numbers import get_decimal_symbol

from tools.definitions.templating import fill
from tools.registry import Json
from voiceapp.providers.builtin.understanding.phrasebook import Wording, name_in_words

MAX_FIELDS = 8


def from_template(template: str, values: Json, wording: Wording) -> str:
    """It raises KeyError for a placeholder that the values lack."""
    words = fill(template, values, lambda value: _spoken(value, wording))
    return " ".join([_sentence(words), *_what_was_cut(values, wording, template)])


def from_output(output: Json, wording: Wording) -> str:
    """With no template: the output's own summary, or else its fields read out."""
    if isinstance(summary := output.get("summary"), str):
        return _sentence(summary)
    fields = {
        name: value
        for name, value in output.items()
        if name != "more_results" and name.removesuffix("_total") not in output.keys() - {name}
    }
    values = list(fields.values())
    if not values:
        return wording.say("done")
    if all(value in (None, "", [], {}) for value in values):
        return wording.say("nothing_found")
    if len(values) == 1 and isinstance(values[0], str) and " " in values[0]:
        return _sentence(values[0])
    read = [_sentence(field[0].upper() + field[1:]) for field in _fields(fields, wording)]
    return " ".join([wording.say("found"), *read, *_what_was_cut(output, wording)])


def _what_was_cut(output: Json, wording: Wording, template: str | None = None) -> Iterator[str]:
    for name, value in output.items():
        read_out = template is None or (f"{{{name}" in template and f"{name}_total" not in template)
        if isinstance(value, list) and f"{name}_total" in output and read_out:
            yield wording.say("total", count=output[f"{name}_total"])
    if output.get("more_results") is True:
        yield wording.say("more_results")


def _fields(fields: Json, wording: Wording) -> list[str]:
    given = [(name, value) for name, value in fields.items() if value not in (None, "")]
    return [f"{name_in_words(n)}: {_spoken(value, wording)}" for n, value in given[:MAX_FIELDS]]


def _spoken(value: Any, wording: Wording) -> str:
    match value:
        case bool():
            return wording.say("yes" if value else "no").lower()
        case float():
            return f"{value:.15g}".replace(".", get_decimal_symbol(wording.language))
        case None | []:
            return wording.say("none").lower()
        case [dict(), *_]:
            return "; ".join(_spoken(item, wording) for item in value)
        case list():
            return wording.listed(_spoken(item, wording) for item in value)
        case dict():
            return ", ".join(_fields(value, wording))
        case str() if re.fullmatch(r"[a-z]+(_[a-z]+)+", value):
            return name_in_words(value)
        case str() if re.match(r"\d{4}-\d\d-\d\d", value):
            with suppress(ValueError):
                if len(value) == len("2000-01-01"):
                    return format_date(date.fromisoformat(value), "d MMMM y", wording.language)
                moment = datetime.fromisoformat(value)
                return format_datetime(moment, "d MMMM y, H:mm", locale=wording.language)
    return str(value)


def _sentence(text: str) -> str:
    text = text.strip()
    return f"{text}." if text[-1:].isalnum() else text
