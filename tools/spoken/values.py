"""JSON values as they are said in a sentence of ours."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from babel.dates import format_date, format_datetime
from babel.lists import format_list
from babel.numbers import get_decimal_symbol
from django.utils import translation
from django.utils.translation import gettext as _

_DAY = "EEEE d MMMM y"  # with the weekday, which is how a caller notices a wrong date


def in_words(value: Any, language: str) -> str:
    match value:
        case bool():
            with translation.override(language):
                return (_("Yes") if value else _("No")).lower()
        case float():
            return f"{value:.15g}".replace(".", get_decimal_symbol(language))
        case list():
            return format_list([in_words(each, language) for each in value], locale=language)
        case dict():
            given = {name: part for name, part in value.items() if part not in (None, "")}
            return ", ".join(
                f"{name.replace('_', ' ')} {in_words(part, language)}"
                for name, part in given.items()
            )
        case str() if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            with suppress(ValueError):
                return format_date(date.fromisoformat(value), _DAY, language)
        case str() if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", value):
            with suppress(ValueError):
                moment = datetime.fromisoformat(value)
                return format_datetime(moment, f"{_DAY}, H:mm", locale=language)
    return str(value)
